-- The classifier that labels the corpus, so that all machines that share the store label alike. At most one row.
CREATE TABLE classifier (
    number $key,  -- when its file was saved, in microseconds since 1970
    content BYTEA NOT NULL
);

-- A document with nothing to go on has no row.
CREATE TABLE categories (
    document $key,
    category TEXT NOT NULL,
    confidence DOUBLE PRECISION NOT NULL
);
