-- The reports of checks that Airflow ran. Their drafts are no part of the corpus.
CREATE TABLE reports (
    number $key,  -- a hash of the name
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    verdict TEXT NOT NULL,
    made BIGINT NOT NULL,  -- microseconds since 1970
    content BYTEA NOT NULL  -- MessagePack, compressed
);
CREATE INDEX reports_by_age ON reports (made);

-- The stored documents whose text a report holds.
CREATE TABLE quoted (
    report BIGINT NOT NULL,
    document BIGINT NOT NULL,
    PRIMARY KEY (report, document)
) $by_key;
CREATE INDEX quoted_by_document ON quoted (document);
