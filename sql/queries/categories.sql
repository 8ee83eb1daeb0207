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

-- name: count_by_site_in_category
SELECT d.site, count(*) FROM categories k JOIN documents d ON d.number = k.document
WHERE k.category = :category AND d.moment < :before GROUP BY d.site;
