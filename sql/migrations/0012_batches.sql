-- A row of `reports` is now a batch. Each of its reports has a row of its own, which `quoted` names, so that it can go
-- alone. A batch that has no size was kept whole in `content`, and `reports.split_batches` takes it apart.
ALTER TABLE reports ADD COLUMN size INTEGER;

CREATE TABLE batch_reports (
    number $key,  -- a hash of batch and position
    batch BIGINT NOT NULL,
    content BYTEA NOT NULL  -- MessagePack, compressed
);
CREATE INDEX batch_reports_by_batch ON batch_reports (batch);

-- The digests that a report's draft has as a stored document, whether or not it is one yet.
CREATE TABLE draft_digests (
    report BIGINT NOT NULL,
    digest BYTEA NOT NULL,
    PRIMARY KEY (report, digest)
) $by_key;
CREATE INDEX draft_digests_by_digest ON draft_digests (digest);
