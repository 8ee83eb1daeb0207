-- name: counter
SELECT value FROM counters WHERE name = :name;

-- name: matches_of
SELECT copy, source, round, found, score, words, passages FROM matches WHERE copy IN :numbers
ORDER BY copy, score DESC, source;

-- name: matches_before
SELECT m.copy, m.source, m.round, m.found, m.score, m.words, m.passages
FROM matches m JOIN documents c ON c.number = m.copy JOIN documents s ON s.number = m.source
    LEFT JOIN reviews r ON r.copy_name = c.name_key AND r.source_name = s.name_key
WHERE (m.round, m.copy, m.source) < (:round, :copy, :source) AND m.found >= :since AND m.score >= :min_score
    AND (:collection IS NULL OR :collection IN (c.collection, s.collection))
    AND (:shown IN ('all', coalesce(r.review, 'unreviewed')) OR :shown = 'open' AND coalesce(r.review, '') <> 'dismissed')
ORDER BY m.round DESC, m.copy DESC, m.source DESC LIMIT :limit;

-- name: copies_citing
SELECT DISTINCT copy FROM matches WHERE source IN :numbers;

-- name: delete_matches
DELETE FROM matches WHERE copy IN :numbers;

-- name: matched
SELECT document, moment, seen, needs FROM matched WHERE document IN :numbers;

-- name: make_pending
INSERT INTO pending (stage, document) SELECT :stage, number FROM documents WHERE number IN :numbers
ON CONFLICT DO NOTHING;

-- name: on_delete_1_match_its_copies_again
INSERT INTO pending (stage, document) SELECT DISTINCT 'matches', copy FROM matches WHERE source IN :numbers
ON CONFLICT DO NOTHING;

-- name: on_delete_2_matches
DELETE FROM matches WHERE copy IN :numbers OR source IN :numbers;

-- name: on_delete_matched
DELETE FROM matched WHERE document IN :numbers;

-- name: count_matches_since
SELECT count(*) FROM matches
WHERE round > coalesce((SELECT round FROM matches WHERE found < :since ORDER BY round DESC LIMIT 1), 0);
