-- The named queries of simlib/classify.

-- name: classifier
SELECT number, content FROM classifier;

-- name: classifier_saved
SELECT coalesce(max(number), 0) FROM classifier;

-- name: delete_classifier
DELETE FROM classifier;

-- name: delete_categories
DELETE FROM categories WHERE document IN :numbers;

-- name: count_categories
SELECT category, count(*) FROM categories GROUP BY category ORDER BY category;
