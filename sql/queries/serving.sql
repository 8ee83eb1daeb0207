-- name: numbers_before
SELECT number FROM documents WHERE number < :before AND (:collection IS NULL OR collection = :collection)
ORDER BY number DESC LIMIT :limit;

-- name: index_titles
-- Made by the first search with no engine, since it slows every later ingest. A whole title might not fit an index.
CREATE INDEX IF NOT EXISTS documents_by_title ON documents (lower(substr(title, 1, 24))) WHERE title IS NOT NULL;

-- name: note_titles_indexed
INSERT INTO counters (name, value) VALUES ('titles_indexed', 1) ON CONFLICT DO NOTHING;

-- name: titles_from
SELECT number, title FROM documents
WHERE title IS NOT NULL AND lower(substr(title, 1, 24)) >= lower(substr(:start, 1, 24))
ORDER BY lower(substr(title, 1, 24)) LIMIT :limit;

-- name: kept_request
SELECT number, request FROM reports WHERE number = :number AND request IS NOT NULL;

-- name: requested_reports_before
SELECT number FROM reports WHERE made < :made AND request IS NOT NULL;

-- name: reviews_of
SELECT copy, source, review FROM reviewed_matches WHERE copy IN :numbers AND review <> 'unreviewed';

-- name: marks_involving
SELECT copy, source, review FROM reviewed_matches WHERE (copy IN :numbers OR source IN :numbers) AND review <> 'unreviewed';

-- name: names_of_match
SELECT copy_name, source_name FROM reviewed_matches WHERE copy = :copy AND source = :source;

-- name: matches_between
SELECT copy, words, is_superseded FROM reviewed_matches WHERE copy_name IN :names AND source_name IN :names;

-- name: drop_reviews
DELETE FROM reviews WHERE copy_name IN :names AND source_name IN :names;

-- name: on_delete_reviews
WITH gone AS (
    SELECT d.name_key FROM documents d
    WHERE d.number IN :numbers AND EXISTS (SELECT 1 FROM reviews)
        AND NOT EXISTS (SELECT 1 FROM documents o WHERE o.name_key = d.name_key AND NOT (o.number IN :numbers))
)
DELETE FROM reviews WHERE copy_name IN (SELECT name_key FROM gone) OR source_name IN (SELECT name_key FROM gone);
