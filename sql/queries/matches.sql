-- name: counter
SELECT value FROM counters WHERE name = :name;

-- name: matches_of
SELECT copy, source, round, found, score, words, is_disputed, is_superseded, passages FROM matches WHERE copy IN :numbers
ORDER BY copy, score DESC, source;

-- name: matches_before
SELECT copy, source, round, found, score, words, is_disputed, is_superseded, passages FROM reviewed_matches
WHERE (round, copy, source) < (:round, :copy, :source) AND found >= :since AND score >= :min_score
    AND (:collection IS NULL OR :collection IN (copy_collection, source_collection))
    AND (:shown IN ('all', review) OR :shown = 'open' AND review <> 'dismissed')
ORDER BY round DESC, copy DESC, source DESC LIMIT :limit;

-- name: copies_citing
SELECT DISTINCT copy FROM matches WHERE source IN :numbers;

-- name: delete_matches
DELETE FROM matches WHERE copy IN :numbers;

-- name: matched
SELECT document, seen, needs, is_changed FROM matched WHERE document IN :numbers;

-- name: mark_changed
INSERT INTO matched (document, seen, needs, is_changed) SELECT number, 0, 0, 1 FROM documents WHERE number IN :numbers
ON CONFLICT (document) DO UPDATE SET is_changed = 1;

-- name: match_dependents
SELECT holder, document FROM match_inputs WHERE holder IN :numbers;

-- name: delete_match_inputs
DELETE FROM match_inputs WHERE document IN :numbers;

-- name: matched_pairs
SELECT copy, source FROM matches WHERE copy IN :numbers;

-- name: delete_match
DELETE FROM matches WHERE copy = :copy AND source = :source;

-- name: make_pending
INSERT INTO pending (stage, document) SELECT :stage, number FROM documents
WHERE number IN :numbers AND :stage IN (SELECT name FROM indexes)
ON CONFLICT DO NOTHING;

-- name: on_delete_1_match_its_dependents_again
INSERT INTO pending (stage, document)
SELECT 'matches', document FROM match_inputs WHERE holder IN :numbers
UNION SELECT 'matches', copy FROM matches WHERE source IN :numbers
ON CONFLICT DO NOTHING;

-- name: on_delete_2_matches
DELETE FROM matches WHERE copy IN :numbers OR source IN :numbers;

-- name: on_delete_2_match_inputs
DELETE FROM match_inputs WHERE holder IN :numbers OR document IN :numbers;

-- name: on_delete_matched
DELETE FROM matched WHERE document IN :numbers;

-- name: count_matches_since
SELECT count(*) FROM matches
WHERE round > coalesce((SELECT round FROM matches WHERE found < :since ORDER BY round DESC LIMIT 1), 0);
