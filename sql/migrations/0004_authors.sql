ALTER TABLE documents ADD COLUMN author TEXT;
