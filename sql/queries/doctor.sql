-- The named queries of simlib/doctor. A name that starts with a database's is for that one alone.

-- name: sqlite_damage
SELECT quick_check FROM pragma_quick_check(5) WHERE quick_check <> 'ok';

-- name: sqlite_damage_in_full
SELECT integrity_check FROM pragma_integrity_check(5) WHERE integrity_check <> 'ok';

-- name: postgresql_damage
SELECT 'pages failed their checksums' FROM pg_stat_database WHERE datname = current_database() AND checksum_failures > 0
UNION ALL
SELECT 'the index ' || c.relname || ' is invalid' FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
WHERE NOT i.indisvalid AND c.relnamespace = to_regnamespace(current_schema());

-- name: postgresql_tables
SELECT tablename FROM pg_tables WHERE schemaname = current_schema();

-- name: sqlite_tables
SELECT name FROM sqlite_master WHERE type = 'table';

-- name: blocks_from
SELECT number, texts FROM texts WHERE number >= :first ORDER BY number LIMIT :limit;

-- name: digests_between
SELECT number, block, digest FROM documents WHERE number >= :first AND number < :stop;

-- name: forget_dropped_files
DELETE FROM dropped_files;

-- name: miscounted_collections
SELECT number, min(name), sum(found) - sum(counted) FROM (
    SELECT number, name, documents AS counted, 0 AS found FROM collections
    UNION ALL SELECT collection, NULL, 0, count(*) FROM documents GROUP BY collection
) both_counts GROUP BY number HAVING sum(found) <> sum(counted);

-- name: ids_in_collection
SELECT number, id, id_scope FROM documents WHERE collection = :collection;

-- name: move_document
UPDATE documents SET collection = :collection, name_key = :name_key, id_key = :id_key WHERE number = :number;

-- name: lagging_counters
SELECT used.name, used.value FROM (
    SELECT 'document' AS name, max(number) AS value FROM documents
    UNION ALL SELECT 'segment', max(number) FROM segments
    UNION ALL SELECT 'group', max(group_number) FROM members
    UNION ALL SELECT 'round', max(round) FROM matches
    UNION ALL SELECT 'digest', max(number) FROM digests
    UNION ALL SELECT 'search', max(acknowledged) FROM search_generations
) used LEFT JOIN counters c ON c.name = used.name WHERE c.value IS NULL OR c.value < used.value;

-- name: set_counter
INSERT INTO counters (name, value) VALUES (:name, :value) ON CONFLICT (name) DO UPDATE SET value = :value;

-- name: doubled_documents
SELECT d.number FROM documents d
WHERE EXISTS (SELECT 1 FROM documents o WHERE o.name_key = d.name_key AND o.number < d.number AND o.digest = d.digest);

-- name: orphans
SELECT DISTINCT place, document FROM (
    SELECT 'pending' AS place, document FROM pending WHERE stage IN (SELECT name FROM indexes)
    UNION ALL SELECT 'members', document FROM members
    UNION ALL SELECT 'categories', document FROM categories
    UNION ALL SELECT 'matches', copy FROM matches
    UNION ALL SELECT 'matches', source FROM matches
    UNION ALL SELECT 'matched', document FROM matched
    UNION ALL SELECT 'match_inputs', document FROM match_inputs
    UNION ALL SELECT 'match_inputs', holder FROM match_inputs
    UNION ALL SELECT 'set_aside', document FROM set_aside WHERE document IS NOT NULL
    UNION ALL SELECT 'quoted', document FROM quoted
    UNION ALL SELECT 'embeddings', document FROM embeddings
) derived WHERE NOT EXISTS (SELECT 1 FROM documents d WHERE d.number = derived.document);

-- name: never_matched
SELECT number FROM documents d WHERE EXISTS (SELECT 1 FROM indexes WHERE name = 'matches')
    AND NOT EXISTS (SELECT 1 FROM matched m WHERE m.document = d.number AND m.seen > 0)
    AND NOT EXISTS (SELECT 1 FROM pending p WHERE p.stage = 'matches' AND p.document = d.number)
    AND number NOT IN (SELECT document FROM set_aside WHERE stage = 'matches' AND document IS NOT NULL);

-- name: misstamped_shards
SELECT number FROM (
    SELECT number, -stamp AS change FROM embedding_shards UNION ALL SELECT shard, tag FROM embeddings
) both_stamps GROUP BY number HAVING sum(change) <> 0;

-- name: next_page
SELECT min(number) FROM pages WHERE number >= :first;

-- name: segment_numbers
SELECT number FROM segments;

-- name: indexed_documents
SELECT number FROM documents d WHERE number IN :numbers
    AND NOT EXISTS (SELECT 1 FROM pending p WHERE p.stage = :stage AND p.document = d.number)
    AND number NOT IN (SELECT document FROM set_aside WHERE stage = :stage AND document IS NOT NULL);

-- name: count_set_aside_in
SELECT count(*) FROM set_aside WHERE stage = :stage;
