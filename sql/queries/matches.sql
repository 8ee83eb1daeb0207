-- The named queries of simlib/matches.

-- name: watches
SELECT collection, name, webhook, min_words, round FROM watches ORDER BY name;

-- name: delete_watch
DELETE FROM watches WHERE collection = :collection;

-- name: delete_digests
DELETE FROM digests WHERE collection = :collection;

-- name: digests
SELECT number, first_round, last_round, made FROM digests WHERE collection = :collection AND unsent >= :unsent
ORDER BY number DESC LIMIT :limit;

-- name: digest_sent
UPDATE digests SET unsent = 0 WHERE number = :number;

-- name: matches_of_watch
-- A further version of a page is no news, unless it has taken more.
SELECT m.copy, m.source FROM reviewed_matches m
WHERE m.round BETWEEN :first AND :last AND m.words >= :min_words AND m.review <> 'dismissed'
    AND m.copy_collection <> m.source_collection AND :collection IN (m.copy_collection, m.source_collection)
    AND NOT EXISTS (
        SELECT 1 FROM reviewed_matches o
        WHERE o.copy_name = m.copy_name AND o.copy < m.copy AND o.source_name = m.source_name
            AND o.words >= :min_words AND o.words + :min_words >= m.words
    )
ORDER BY m.words DESC, m.copy, m.source;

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
SELECT source, copy FROM matches WHERE source IN :numbers;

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

-- name: reviews_of
SELECT copy, source, review FROM reviewed_matches WHERE copy IN :numbers AND review <> 'unreviewed';

-- name: marks_involving
SELECT copy, source, review FROM reviewed_matches WHERE (copy IN :numbers OR source IN :numbers) AND review <> 'unreviewed';

-- name: names_of_match
SELECT copy_name, source_name FROM reviewed_matches WHERE copy = :copy AND source = :source;

-- name: matches_between
SELECT copy, words, is_superseded FROM reviewed_matches WHERE copy_name IN :names AND source_name IN :names;

-- name: drop_reviews
DELETE FROM reviews WHERE copy_name IN :names AND source_name IN :names;

-- name: on_delete_reviews
WITH gone AS (
    SELECT d.name_key FROM documents d
    WHERE d.number IN :numbers AND EXISTS (SELECT 1 FROM reviews)
        AND NOT EXISTS (SELECT 1 FROM documents o WHERE o.name_key = d.name_key AND NOT (o.number IN :numbers))
)
DELETE FROM reviews WHERE copy_name IN (SELECT name_key FROM gone) OR source_name IN (SELECT name_key FROM gone);

-- name: reviews_between
SELECT r.review FROM reviews r JOIN documents c ON c.name_key = r.copy_name JOIN documents s ON s.name_key = r.source_name
WHERE c.number = :copy AND s.number = :source;
