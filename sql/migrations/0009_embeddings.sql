-- The sentences of each document, as the model in the scheme of the index 'embeddings' sees them.
CREATE TABLE embeddings (
    document $key,
    shard BIGINT NOT NULL,
    tag BIGINT NOT NULL,  -- a checksum of the sentences
    sentences BYTEA NOT NULL  -- their number; each one's start, end and weight, in 32 bits; each one's vector, in 8
);

-- A range of document numbers, which has one cached graph of nearest neighbours.
CREATE TABLE embedding_shards (
    number $key,
    stamp BIGINT NOT NULL  -- the sum of its documents' tags, which tells whether a cached graph holds just them
);
