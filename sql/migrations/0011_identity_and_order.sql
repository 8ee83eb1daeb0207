-- An id is unique within its collection and its scope, which is the file that a row came in. `name_key` covers all three.
ALTER TABLE documents ADD COLUMN id_scope TEXT;
ALTER TABLE documents ADD COLUMN id_key BIGINT;  -- of a document with a scope: the `name_key` that it would have without
CREATE INDEX documents_by_id ON documents (id_key) WHERE id_key IS NOT NULL;

ALTER TABLE documents ADD COLUMN is_file INTEGER;  -- 1 where the id is the path of the file that it was read from
UPDATE documents SET is_file = 1 WHERE id LIKE '"/%.%' OR id LIKE '"_:%.%';

-- The code and fields of `missing`, as JSON. Release 0.1.0 stored only the English sentence.
ALTER TABLE documents ADD COLUMN why_missing TEXT;

-- Release 0.1.0 gave every time a zone, and kept no record of which ones it had guessed.
ALTER TABLE documents ADD COLUMN has_guessed_zone INTEGER;
UPDATE documents SET has_guessed_zone = 1 WHERE length(published) > 10;

-- It also named some rows in another way. These are the documents that it stored, and the dropped files that it read.
INSERT INTO counters (name, value) SELECT 'legacy_document', value FROM counters WHERE name = 'document';
CREATE TABLE legacy_files (
    number $key
);
INSERT INTO legacy_files (number) SELECT number FROM dropped_files;

-- The texts that each name in `deletions` had. A drop folder may use the name again for another text.
CREATE TABLE deleted_texts (
    name_key BIGINT NOT NULL,
    digest BYTEA NOT NULL,
    PRIMARY KEY (name_key, digest)
) $by_key;

-- A key's holders are kept earliest first, so a corrected date has the segment written again.
ALTER TABLE segments ADD COLUMN is_unsorted INTEGER NOT NULL DEFAULT 0;
UPDATE segments SET is_unsorted = 1;

-- Rises with each change that can alter matches without adding or deleting a document, such as a date or a watch.
INSERT INTO counters (name, value) VALUES ('revision', 0);
ALTER TABLE matched DROP COLUMN moment;
ALTER TABLE matched ADD COLUMN is_changed INTEGER NOT NULL DEFAULT 0;  -- whether such a change has come to it since

-- The holders that decided a document's matches. It is matched again when one of them changes or goes.
CREATE TABLE match_inputs (
    holder BIGINT NOT NULL,
    document BIGINT NOT NULL,
    PRIMARY KEY (holder, document)
) $by_key;
CREATE INDEX match_inputs_by_document ON match_inputs (document);

-- 1 where another holder of the passages was seen before the source, which claims the earlier date.
ALTER TABLE matches ADD COLUMN is_disputed INTEGER NOT NULL DEFAULT 0;
-- 1 where matching no longer gives it, and it is kept only so that its mark stays in sight.
ALTER TABLE matches ADD COLUMN is_superseded INTEGER NOT NULL DEFAULT 0;

-- A mark has a row for each direction, so that it holds when the order turns.
ALTER TABLE reviews ADD COLUMN words BIGINT;  -- the size of what was marked
ALTER TABLE reviews ADD COLUMN newest BIGINT;  -- the newest document that the corpus had then
UPDATE reviews SET newest = (SELECT value FROM counters WHERE name = 'document'), words = (
    SELECT max(m.words) FROM documents c JOIN matches m ON m.copy = c.number JOIN documents s ON s.number = m.source
    WHERE c.name_key = reviews.copy_name AND s.name_key = reviews.source_name
);
INSERT INTO reviews (copy_name, source_name, review, words, newest)
SELECT source_name, copy_name, review, words, newest FROM reviews WHERE true ON CONFLICT DO NOTHING;

-- Each match with its mark. A dismissal does not cover a later version that takes more than a sentence or two more.
CREATE VIEW reviewed_matches AS
SELECT m.*, c.collection AS copy_collection, s.collection AS source_collection,
    c.name_key AS copy_name, s.name_key AS source_name,
    CASE WHEN r.review IS NULL OR r.review = 'dismissed' AND m.copy > r.newest AND m.words > r.words + 30
        THEN 'unreviewed' ELSE r.review END AS review
FROM matches m JOIN documents c ON c.number = m.copy JOIN documents s ON s.number = m.source
    LEFT JOIN reviews r ON r.copy_name = c.name_key AND r.source_name = s.name_key;
