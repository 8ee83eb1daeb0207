-- The named queries of simlib/duplicates.

-- name: make_fellow_members_pending
INSERT INTO pending (stage, document)
SELECT 'duplicates', document FROM members
WHERE group_number IN (SELECT group_number FROM members WHERE document IN :numbers)
ON CONFLICT DO NOTHING;

-- name: fellow_members
SELECT document, group_number FROM members
WHERE group_number IN (SELECT group_number FROM members WHERE document IN :numbers);

-- name: delete_members
DELETE FROM members WHERE document IN :numbers;

-- name: members_of_groups_after
SELECT m.group_number, m.document, m.similarity FROM members m JOIN documents d ON d.number = m.document
WHERE m.group_number IN (
    SELECT DISTINCT group_number FROM members WHERE group_number > :after ORDER BY group_number LIMIT :limit
)
ORDER BY m.group_number, d.moment, d.number;
