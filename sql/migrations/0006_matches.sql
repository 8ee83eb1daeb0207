-- Times here are microseconds since 1970.

-- Each transaction that stores matches is a round. Rounds commit in order, so a digest can cover a range of them.
INSERT INTO counters (name, value) VALUES ('round', 0), ('digest', 0);

-- The passages of a version, the copy, that no earlier document than the source holds.
CREATE TABLE matches (
    copy BIGINT NOT NULL,
    source BIGINT NOT NULL,
    round BIGINT NOT NULL,
    found BIGINT NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    words BIGINT NOT NULL,
    passages BYTEA NOT NULL,  -- MessagePack: rows of kind, and start and end in the copy and in the source
    PRIMARY KEY (copy, source)
) $by_key;
CREATE INDEX matches_by_source ON matches (source);
CREATE INDEX matches_by_round ON matches (round, copy, source);

-- A document is matched again while `needs` is above `seen`.
CREATE TABLE matched (
    document $key,
    moment BIGINT,  -- the date that it had then
    seen BIGINT NOT NULL,  -- the newest document that the corpus had then
    needs BIGINT NOT NULL  -- the newest one that turned out to hold its text earlier
);

-- What a stage could not work on. It blocks nothing, and waits for the operator.
CREATE TABLE set_aside (
    number $key,  -- a hash of stage and name
    stage TEXT NOT NULL,
    origin BIGINT NOT NULL,  -- a hash of the file or source that it came from
    document BIGINT,
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    since BIGINT NOT NULL
);
CREATE INDEX set_aside_by_origin ON set_aside (origin);

-- The files of drop folders, as they were when last read.
CREATE TABLE dropped_files (
    number $key,  -- a hash of collection and path
    state BIGINT NOT NULL  -- a hash of size and times
);

CREATE TABLE watches (
    collection $key,
    name TEXT NOT NULL,
    webhook TEXT,
    min_words BIGINT NOT NULL,
    round BIGINT NOT NULL  -- the last that a digest has covered
);

-- A digest is only a range of rounds, so it keeps no text of a document that is deleted later.
CREATE TABLE digests (
    number $key,
    collection BIGINT NOT NULL,
    first_round BIGINT NOT NULL,
    last_round BIGINT NOT NULL,
    made BIGINT NOT NULL,
    unsent INTEGER NOT NULL
);
