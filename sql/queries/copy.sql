-- name: end_leases
UPDATE hosts SET worker = NULL WHERE worker IS NOT NULL;
