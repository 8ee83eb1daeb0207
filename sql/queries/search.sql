-- The named queries of simlib/search.

-- name: on_add_search
INSERT INTO search_outbox (generation, document, batch, erases)
SELECT g.number, d.number, 0, 0 FROM search_generations g CROSS JOIN documents d WHERE d.number BETWEEN :first AND :last
ON CONFLICT DO NOTHING;

-- name: on_change_search
INSERT INTO search_outbox (generation, document, batch, erases)
SELECT g.number, d.number, 0, 0 FROM search_generations g CROSS JOIN documents d WHERE d.number IN :numbers
ON CONFLICT (generation, document) DO UPDATE SET batch = 0;

-- name: on_delete_0_search
-- Before the matches go, since the rows of a source's copies quote it.
INSERT INTO search_outbox (generation, document, batch, erases)
SELECT g.number, d.number, 0, 1 FROM search_generations g CROSS JOIN (
    SELECT number FROM documents WHERE number IN :numbers UNION SELECT copy FROM matches WHERE source IN :numbers
) d WHERE true
ON CONFLICT (generation, document) DO UPDATE SET batch = 0, erases = 1;

-- name: retry_5_search
INSERT INTO search_outbox (generation, document, batch, erases)
SELECT g.number, s.document, 0, 0 FROM search_generations g CROSS JOIN set_aside s
WHERE s.stage = 'publish' AND s.document IS NOT NULL
ON CONFLICT DO NOTHING;

-- name: search_identity
SELECT identity FROM search_identity;

-- name: set_search_identity
INSERT INTO search_identity (number, identity) VALUES (1, :identity) ON CONFLICT DO NOTHING;

-- name: raise_search_counter
UPDATE counters SET value = :value WHERE name = 'search' AND value < :value;

-- name: search_generations
SELECT number, layout, acknowledged FROM search_generations ORDER BY number;

-- name: fill_outbox
INSERT INTO search_outbox (generation, document, batch, erases) SELECT :generation, number, 0, 0 FROM documents;

-- name: drop_generations
DELETE FROM search_generations WHERE number IN :numbers;

-- name: drop_outboxes
DELETE FROM search_outbox WHERE generation IN :numbers;

-- name: count_outbox
SELECT count(*) FROM search_outbox WHERE generation = :generation;

-- name: next_in_outbox
-- What no one has taken comes first. The rest may belong to a process that was killed.
SELECT document FROM search_outbox WHERE generation = :generation AND erases >= :erases
ORDER BY batch, document LIMIT :limit;

-- name: take_from_outbox
UPDATE search_outbox SET batch = :batch WHERE generation = :generation AND document IN :numbers AND batch = 0;

-- name: finish_in_outbox
DELETE FROM search_outbox WHERE generation = :generation AND document IN :numbers AND batch BETWEEN 1 AND :batch
RETURNING document;

-- name: erase_again
INSERT INTO search_outbox (generation, document, batch, erases)
SELECT number, :document, 0, 1 FROM search_generations WHERE number = :generation
ON CONFLICT (generation, document) DO UPDATE SET batch = 0, erases = 1;

-- name: acknowledge_batch
UPDATE search_generations SET acknowledged = :batch WHERE number = :generation AND acknowledged < :batch;

-- name: search_rows
SELECT document, passages FROM search_rows WHERE document IN :numbers;

-- name: clear_refused
DELETE FROM set_aside WHERE stage = 'publish' AND document IN :numbers;

-- name: index_titles
-- Made by the first search with no engine, since it slows every later ingest. A whole title might not fit an index.
CREATE INDEX IF NOT EXISTS documents_by_title ON documents (lower(substr(title, 1, 24))) WHERE title IS NOT NULL;

-- name: note_titles_indexed
INSERT INTO counters (name, value) VALUES ('titles_indexed', 1) ON CONFLICT DO NOTHING;

-- name: titles_from
SELECT number, title FROM documents
WHERE title IS NOT NULL AND lower(substr(title, 1, 24)) >= lower(substr(:start, 1, 24))
ORDER BY lower(substr(title, 1, 24)) LIMIT :limit;
