-- Numbers the generations, and the batches that are sent to them: a later number stands for a later state of the store.
INSERT INTO counters (name, value) VALUES ('search', 0);

-- Part of the names of this corpus's indices. At most one row.
CREATE TABLE search_identity (
    number $key,
    identity TEXT NOT NULL
);

-- A generation is a pair of indices in the search engine. The oldest is searched; a rebuild fills a newer one.
-- A corpus that never had an engine has none, and so nothing ever enters its outbox.
CREATE TABLE search_generations (
    number $key,
    layout INTEGER NOT NULL,
    acknowledged BIGINT NOT NULL  -- the latest batch that the engine is known to have taken
);

-- The documents whose rows in a generation are out of date.
CREATE TABLE search_outbox (
    generation BIGINT NOT NULL,
    document BIGINT NOT NULL,
    -- The first batch that read it since it last changed. 0 until one has.
    batch BIGINT NOT NULL,
    erases INTEGER NOT NULL,  -- whether its rows hold text that has been deleted
    PRIMARY KEY (generation, document)
) $by_key;
CREATE INDEX search_outbox_in_turn ON search_outbox (generation, batch, document);

-- The most passages that were ever sent for a copy: the rows that the engine may hold, or may yet be sent late.
CREATE TABLE search_rows (
    document $key,
    passages BIGINT NOT NULL
);
