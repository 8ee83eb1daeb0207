-- name: count_documents_since
SELECT count(*) FROM documents
WHERE number > coalesce((SELECT number FROM documents WHERE first_seen < :since ORDER BY number DESC LIMIT 1), 0);

-- name: pending_starts
SELECT min(document) FROM (
    SELECT document, ntile(:parts) OVER (ORDER BY document) AS part FROM pending WHERE stage = :stage
) numbered GROUP BY part ORDER BY part;

-- name: set_aside
SELECT stage, name, reason, since FROM set_aside ORDER BY since DESC, name LIMIT :limit;

-- name: set_aside_origins
SELECT origin, min(name) FROM set_aside WHERE stage = :stage GROUP BY origin;

-- name: count_set_aside
SELECT count(*) FROM set_aside;

-- name: clear_set_aside
DELETE FROM set_aside WHERE origin IN :origins;

-- name: on_delete_set_aside
DELETE FROM set_aside WHERE document IN :numbers;

-- name: retry_1_documents
INSERT INTO pending (stage, document)
SELECT stage, document FROM set_aside WHERE document IS NOT NULL AND stage IN (SELECT name FROM indexes)
ON CONFLICT DO NOTHING;

-- name: retry_2_files
DELETE FROM dropped_files WHERE number IN (SELECT origin FROM set_aside);

-- name: retry_9_forget
DELETE FROM set_aside;

-- name: dropped_files
SELECT number, state FROM dropped_files WHERE number IN :numbers;

-- name: legacy_files
SELECT number FROM legacy_files WHERE number IN :numbers;

-- name: watches
SELECT collection, name, webhook, min_words, round FROM watches ORDER BY name;

-- name: delete_watch
DELETE FROM watches WHERE collection = :collection;

-- name: delete_digests
DELETE FROM digests WHERE collection = :collection;

-- name: digests
SELECT number, first_round, last_round, made FROM digests WHERE collection = :collection AND unsent >= :unsent
ORDER BY number DESC LIMIT :limit;

-- name: digest_sent
UPDATE digests SET unsent = 0 WHERE number = :number;

-- name: matches_of_watch
-- A further version of a page is no news, unless it has taken more.
SELECT m.copy, m.source FROM reviewed_matches m
WHERE m.round BETWEEN :first AND :last AND m.words >= :min_words AND m.review <> 'dismissed'
    AND m.copy_collection <> m.source_collection AND :collection IN (m.copy_collection, m.source_collection)
    AND NOT EXISTS (
        SELECT 1 FROM reviewed_matches o
        WHERE o.copy_name = m.copy_name AND o.copy < m.copy AND o.source_name = m.source_name
            AND o.words >= :min_words AND o.words + :min_words >= m.words
    )
ORDER BY m.words DESC, m.copy, m.source;

-- name: count_segments
SELECT count(*) FROM segments;
