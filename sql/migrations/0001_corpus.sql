-- One schema for SQLite and PostgreSQL. The dialect fills in the type of a table's own key; and, for a
-- table with any other key, how to keep its rows in that key's index rather than beside it.

CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
) $by_key;
-- Numbers are never used twice, so a posting that outlives its document points at nothing.
INSERT INTO counters (name, value) VALUES ('document', 0), ('segment', 0), ('group', 0);

CREATE TABLE collections (
    number $key,  -- a hash of the name
    name TEXT NOT NULL,
    documents BIGINT NOT NULL
);

-- One row a version.
CREATE TABLE documents (
    number $key,  -- rises in the order first seen
    collection BIGINT NOT NULL,
    id TEXT NOT NULL,  -- as JSON, which keeps 7 a number and can spell NUL
    name_key BIGINT NOT NULL,  -- a hash of collection and id: a long id would not fit an index
    block BIGINT NOT NULL,  -- the row of `texts` that has its text
    version INTEGER NOT NULL,
    digest BYTEA NOT NULL,  -- the first half of the text's SHA-256
    first_seen BIGINT NOT NULL,  -- microseconds since 1970
    moment BIGINT NOT NULL,  -- publication in the same unit, else first seen: what "earliest" goes by
    title TEXT,
    url TEXT,
    site TEXT,
    published TEXT,
    label TEXT,
    missing TEXT  -- what could not be read of the file
);
CREATE INDEX documents_by_name ON documents (name_key);

CREATE TABLE texts (
    number $key,  -- of the first document in this block
    texts BYTEA NOT NULL  -- a MessagePack list of UTF-8 texts, in a Zstandard frame
);

-- What users deleted, for scheduled runs to leave out.
CREATE TABLE deletions (
    name_key $key
);

-- Each index has its own keys, made by one scheme with one folding table.
CREATE TABLE indexes (
    name TEXT PRIMARY KEY,
    scheme TEXT NOT NULL,
    folding BYTEA NOT NULL
);

CREATE TABLE pending (
    stage TEXT NOT NULL,
    document BIGINT NOT NULL,
    PRIMARY KEY (stage, document)
) $by_key;

-- A segment holds the sorted postings of some documents, and never changes.
CREATE TABLE segments (
    number $key,
    index_name TEXT NOT NULL,
    first_document BIGINT NOT NULL,
    last_document BIGINT NOT NULL,
    documents BIGINT NOT NULL,
    postings BIGINT NOT NULL,
    page_bits INTEGER NOT NULL,
    cap INTEGER NOT NULL,
    hot BYTEA NOT NULL  -- sorted keys of the shingles that too many documents hold
);

CREATE TABLE pages (
    number $key,  -- the segment's number, whether it is an overflow page, and the top bits of its keys
    postings BYTEA NOT NULL
);

-- The documents that have near-duplicates. A group's earliest member is the one that the others are similar to.
CREATE TABLE members (
    document $key,
    group_number BIGINT NOT NULL,
    similarity DOUBLE PRECISION NOT NULL
);
CREATE INDEX members_by_group ON members (group_number);
