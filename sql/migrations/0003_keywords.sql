-- What the index of keywords keeps besides its segments. Each table has one row at most.

CREATE TABLE keyword_dictionary (
    number $key,
    words BYTEA NOT NULL  -- the user's own, in UTF-8
);

CREATE TABLE keyword_frequencies (
    number $key,
    documents BIGINT NOT NULL,
    counters BYTEA NOT NULL  -- how many documents hold the words of each hash: 32-bit numbers in a Zstandard frame
);
