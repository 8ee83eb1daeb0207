-- The named queries of simlib/semantic.

-- name: embeddings
SELECT document, sentences FROM embeddings WHERE document IN :numbers;

-- name: embedding_tags
SELECT document, tag FROM embeddings WHERE document >= :first AND document < :stop;

-- name: embedding_shards
SELECT number, stamp FROM embedding_shards WHERE stamp > 0 ORDER BY number;

-- name: stamp_embedding_shard
INSERT INTO embedding_shards (number, stamp) VALUES (:number, :tags)
ON CONFLICT (number) DO UPDATE SET stamp = embedding_shards.stamp + :tags;

-- name: on_delete_embeddings_1
UPDATE embedding_shards SET stamp = stamp - gone.tags
FROM (SELECT shard, sum(tag) AS tags FROM embeddings WHERE document IN :numbers GROUP BY shard) AS gone
WHERE gone.shard = embedding_shards.number;

-- name: on_delete_embeddings_2
DELETE FROM embeddings WHERE document IN :numbers;

-- name: drop_embeddings_1
DELETE FROM embeddings;

-- name: drop_embeddings_2
DELETE FROM embedding_shards;

-- name: drop_embeddings_3
DELETE FROM pending WHERE stage = 'embeddings';

-- name: drop_embeddings_4
DELETE FROM indexes WHERE name = 'embeddings';
