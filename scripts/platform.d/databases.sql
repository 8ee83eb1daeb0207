-- For psql: makes those of the platform's two databases that are missing.
SELECT format('CREATE DATABASE %I', name) FROM unnest(ARRAY['simlib', 'airflow']) AS name
WHERE name NOT IN (SELECT datname FROM pg_database) \gexec
