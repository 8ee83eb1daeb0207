-- The named queries of simlib/daily.

-- name: count_documents_since
SELECT count(*) FROM documents
WHERE number > coalesce((SELECT number FROM documents WHERE first_seen < :since ORDER BY number DESC LIMIT 1), 0);

-- name: retry_2_files
DELETE FROM dropped_files WHERE number IN (SELECT origin FROM set_aside);

-- name: dropped_files
SELECT number, state FROM dropped_files WHERE number IN :numbers;

-- name: legacy_files
SELECT number FROM legacy_files WHERE number IN :numbers;
