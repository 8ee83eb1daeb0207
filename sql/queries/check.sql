-- The named queries of simlib/check.

-- name: count_by_site_in_category
SELECT d.site, count(*) FROM categories k JOIN documents d ON d.number = k.document
WHERE k.category = :category AND d.moment < :before GROUP BY d.site;

-- name: count_by_site
SELECT site, count(*) FROM documents WHERE moment < :before GROUP BY site;

-- name: batch_size
SELECT size FROM reports WHERE number = :number;

-- name: reports_in_batch
SELECT number, content FROM batch_reports WHERE batch = :batch;

-- name: newest_reports
SELECT name, title, verdict, made FROM reports WHERE request IS NULL ORDER BY made DESC LIMIT :limit;

-- name: reports_before
SELECT number FROM reports WHERE made < :made;

-- name: unsplit_batches
SELECT number FROM reports WHERE size IS NULL;

-- name: unsplit_batch
SELECT name, title, verdict, made, content, request FROM reports WHERE number = :number AND size IS NULL;

-- name: drop_batches_1
DELETE FROM quoted WHERE report IN :numbers OR report IN (SELECT number FROM batch_reports WHERE batch IN :numbers);

-- name: drop_batches_2
DELETE FROM draft_digests WHERE report IN (SELECT number FROM batch_reports WHERE batch IN :numbers);

-- name: drop_batches_3
DELETE FROM batch_reports WHERE batch IN :numbers;

-- name: drop_batches_4
DELETE FROM reports WHERE number IN :numbers;

-- name: on_delete_reports_1
-- A report whose draft is one of the documents quotes it too.
INSERT INTO quoted (report, document)
SELECT r.report, d.number FROM documents d JOIN draft_digests r ON r.digest = d.digest WHERE d.number IN :numbers
ON CONFLICT DO NOTHING;

-- name: on_delete_reports_2
-- The batches that lose all their reports; `quoted` names one that is not split yet by its own number.
DELETE FROM reports WHERE number IN (
    SELECT coalesce(b.batch, q.report) FROM quoted q LEFT JOIN batch_reports b ON b.number = q.report
    WHERE q.document IN :numbers
) AND NOT EXISTS (
    SELECT 1 FROM batch_reports b
    WHERE b.batch = reports.number AND b.number NOT IN (SELECT report FROM quoted WHERE document IN :numbers)
);

-- name: on_delete_reports_3
DELETE FROM batch_reports WHERE number IN (SELECT report FROM quoted WHERE document IN :numbers);

-- name: on_delete_reports_4
DELETE FROM draft_digests WHERE report IN (SELECT report FROM quoted WHERE document IN :numbers);

-- name: on_delete_reports_5
DELETE FROM quoted WHERE report IN (SELECT report FROM quoted WHERE document IN :numbers);

-- name: kept_request
SELECT number, request FROM reports WHERE number = :number AND request IS NOT NULL;

-- name: requested_reports_before
SELECT number FROM reports WHERE made < :made AND request IS NOT NULL;
