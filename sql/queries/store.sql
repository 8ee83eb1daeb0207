-- The named queries of simlib/store. They are the same for SQLite and PostgreSQL, in every file here.
-- `IN :name` takes a list of integers.

-- name: end_leases
UPDATE hosts SET worker = NULL WHERE worker IS NOT NULL;

-- name: create_migrations
CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY);

-- name: last_migration
SELECT coalesce(max(number), 0) FROM migrations;

-- name: take_numbers
UPDATE counters SET value = value + :count WHERE name = :name RETURNING value - :count + 1;

-- name: count_in_collection
INSERT INTO collections (number, name, documents) VALUES (:number, :name, :change)
ON CONFLICT (number) DO UPDATE SET documents = collections.documents + :change;

-- name: drop_empty_collections
DELETE FROM collections WHERE documents = 0;

-- name: collections
SELECT number, name, documents FROM collections ORDER BY name;

-- name: versions
SELECT name_key, number, version, digest FROM documents WHERE name_key IN :name_keys ORDER BY version, number;

-- name: numbers_with_id
SELECT number FROM documents WHERE name_key IN :name_keys UNION SELECT number FROM documents WHERE id_key IN :name_keys;

-- name: legacy_documents
SELECT name_key, number, digest FROM documents WHERE name_key IN :name_keys AND number <= :last
UNION ALL SELECT id_key, number, digest FROM documents WHERE id_key IN :name_keys AND number <= :last;

-- name: older_versions
SELECT number FROM documents d
WHERE number IN :numbers AND EXISTS (SELECT 1 FROM documents o WHERE o.name_key = d.name_key AND o.version > d.version);

-- name: returned_versions
SELECT number FROM documents d WHERE number IN :numbers AND version > 1
    AND EXISTS (SELECT 1 FROM documents o WHERE o.name_key = d.name_key AND o.number > d.number AND o.version < d.version);

-- name: all_versions
SELECT number FROM documents WHERE name_key IN (SELECT name_key FROM documents WHERE number IN :numbers);

-- name: set_version
UPDATE documents SET version = :version WHERE number = :number;

-- name: set_id_scope
UPDATE documents SET id_scope = :id_scope, name_key = :name_key, id_key = :id_key WHERE number = :number;

-- name: details
SELECT number, title, url, published, label, author, first_seen, has_guessed_zone FROM documents WHERE number IN :numbers;

-- name: documents
SELECT d.number, d.id, c.name, d.version, d.first_seen, d.moment, d.title, d.url, d.published, d.label, d.missing,
    d.block, k.category, d.author, d.id_scope, d.is_file, d.has_guessed_zone, d.why_missing
FROM documents d JOIN collections c ON c.number = d.collection LEFT JOIN categories k ON k.document = d.number
WHERE d.number IN :numbers;

-- name: texts
SELECT number, texts FROM texts WHERE number IN :numbers ORDER BY number;

-- name: numbers_after
SELECT number FROM documents WHERE number > :after AND (:collection IS NULL OR collection = :collection)
ORDER BY number LIMIT :limit;

-- name: numbers_by_age
SELECT number FROM documents WHERE number BETWEEN :first AND :last ORDER BY moment, number;

-- name: sort_by_age
SELECT number FROM documents WHERE number IN :numbers ORDER BY moment, number;

-- name: count_between
SELECT count(*) FROM documents WHERE number BETWEEN :first AND :last;

-- name: update_details
UPDATE documents
SET moment = :moment, title = :title, url = :url, site = :site, published = :published,
    label = :label, author = :author, first_seen = :first_seen, has_guessed_zone = :has_guessed_zone
WHERE number = :number;

-- name: record_deletions
INSERT INTO deletions (name_key) SELECT DISTINCT name_key FROM documents WHERE number IN :numbers
ON CONFLICT DO NOTHING;

-- name: record_deleted_texts
-- A document of release 0.1.0 that has been split off is still known to its file by the name without a scope.
INSERT INTO deleted_texts (name_key, digest)
SELECT name_key, digest FROM documents WHERE number IN :numbers
UNION SELECT id_key, digest FROM documents
WHERE number IN :numbers AND id_key IS NOT NULL AND number <= (SELECT value FROM counters WHERE name = 'legacy_document')
ON CONFLICT DO NOTHING;

-- name: deleted_texts
-- The digest is null where release 0.1.0 recorded only the name.
SELECT t.name_key, t.digest FROM deleted_texts t
WHERE t.name_key IN :name_keys AND NOT EXISTS (SELECT 1 FROM documents d WHERE d.name_key = t.name_key AND d.digest = t.digest)
UNION ALL SELECT n.name_key, NULL FROM deletions n
WHERE n.name_key IN :name_keys AND NOT EXISTS (SELECT 1 FROM deleted_texts t WHERE t.name_key = n.name_key)
    AND NOT EXISTS (SELECT 1 FROM documents d WHERE d.name_key = n.name_key);

-- name: delete_documents
DELETE FROM documents WHERE number IN :numbers;

-- name: delete_texts
DELETE FROM texts WHERE number = :number;

-- name: index_names
SELECT name FROM indexes;

-- name: index_scheme
SELECT scheme, folding FROM indexes WHERE name = :name;

-- name: index_scheme_id
SELECT scheme FROM indexes WHERE name = :name;

-- name: set_index_scheme
INSERT INTO indexes (name, scheme, folding) VALUES (:name, :scheme, :folding)
ON CONFLICT (name) DO UPDATE SET scheme = :scheme, folding = :folding;

-- name: make_all_pending
INSERT INTO pending (stage, document) SELECT :stage, number FROM documents WHERE true ON CONFLICT DO NOTHING;

-- name: count_pending
SELECT count(*) FROM pending WHERE stage = :stage;

-- name: count_later_stages
SELECT stage, count(*) FROM pending WHERE stage <> 'passages' GROUP BY stage ORDER BY stage;

-- name: first_pending
SELECT document FROM pending WHERE stage = :stage AND document >= :first AND document < :stop
ORDER BY document LIMIT :limit;

-- name: finish_pending
DELETE FROM pending WHERE stage = :stage AND document IN :numbers RETURNING document;

-- name: delete_pending
DELETE FROM pending WHERE stage IN (SELECT name FROM indexes) AND document IN :numbers;

-- name: segments
SELECT number, first_document, last_document, documents, postings, page_bits, cap
FROM segments WHERE index_name = :index ORDER BY number;

-- name: unsorted_segments
SELECT number FROM segments WHERE index_name = :index AND is_unsorted = 1;

-- name: mark_segments_unsorted
UPDATE segments SET is_unsorted = 1 WHERE first_document <= :last AND last_document >= :first;

-- name: hot_keys
SELECT hot FROM segments WHERE number IN :numbers;

-- name: delete_segments
DELETE FROM segments WHERE number IN :numbers;

-- name: pages
SELECT number, postings FROM pages WHERE number IN :numbers ORDER BY number;

-- name: pages_between
SELECT number, postings FROM pages WHERE number >= :first AND number < :last ORDER BY number;

-- name: delete_pages_between
DELETE FROM pages WHERE number >= :first AND number < :last;

-- name: make_pending_later
INSERT INTO pending (stage, document)
SELECT i.name, d.number FROM indexes i CROSS JOIN documents d
WHERE i.name <> 'passages' AND d.number BETWEEN :first AND :last
ON CONFLICT DO NOTHING;

-- name: deleted_names
SELECT name_key FROM deletions WHERE name_key IN :name_keys;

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

-- name: retry_9_forget
DELETE FROM set_aside;

-- name: count_segments
SELECT count(*) FROM segments;

-- name: counter
SELECT value FROM counters WHERE name = :name;

-- name: make_pending
INSERT INTO pending (stage, document) SELECT :stage, number FROM documents
WHERE number IN :numbers AND :stage IN (SELECT name FROM indexes)
ON CONFLICT DO NOTHING;

-- name: existing_documents
SELECT number FROM documents WHERE number IN :numbers;

-- name: numbers_before
SELECT number FROM documents WHERE number < :before AND (:collection IS NULL OR collection = :collection)
ORDER BY number DESC LIMIT :limit;
