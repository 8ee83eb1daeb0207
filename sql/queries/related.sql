-- The named queries of simlib/related.

-- name: keyword_dictionary
SELECT number, words FROM keyword_dictionary;

-- name: set_keyword_dictionary
INSERT INTO keyword_dictionary (number, words) VALUES (0, :words) ON CONFLICT (number) DO UPDATE SET words = :words;

-- name: keyword_frequencies
SELECT documents, counters FROM keyword_frequencies;

-- name: documents_in_keyword_frequencies
SELECT coalesce(max(documents), 0) FROM keyword_frequencies;

-- name: drop_keyword_frequencies
DELETE FROM keyword_frequencies;

-- name: drop_orphaned_keyword_frequencies
DELETE FROM keyword_frequencies WHERE NOT EXISTS (SELECT 1 FROM segments WHERE index_name = 'keywords');
