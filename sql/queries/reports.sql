-- name: kept_report
SELECT number, content FROM reports WHERE number = :number;

-- name: newest_reports
SELECT name, title, verdict, made FROM reports WHERE request IS NULL ORDER BY made DESC LIMIT :limit;

-- name: reports_before
SELECT number FROM reports WHERE made < :made;

-- name: delete_reports
DELETE FROM reports WHERE number IN :numbers;

-- name: delete_quoted
DELETE FROM quoted WHERE report IN :numbers;

-- name: on_delete_reports_1
DELETE FROM reports WHERE number IN (SELECT report FROM quoted WHERE document IN :numbers);

-- name: on_delete_reports_2
DELETE FROM quoted WHERE report IN (SELECT report FROM quoted WHERE document IN :numbers);
