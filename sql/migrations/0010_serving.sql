-- People's marks on matches. They go by the documents' names, so they outlive matching again and new versions.
CREATE TABLE reviews (
    copy_name BIGINT NOT NULL,
    source_name BIGINT NOT NULL,
    review TEXT NOT NULL,  -- confirmed or dismissed
    PRIMARY KEY (copy_name, source_name)
) $by_key;
CREATE INDEX reviews_by_source ON reviews (source_name);

-- MessagePack: what it takes, besides the reports, to score them again.
ALTER TABLE reports ADD COLUMN request BYTEA;
