-- The named queries of simlib/crawl.

-- name: sources
SELECT source FROM sources ORDER BY name;

-- name: sources_with_examples
SELECT source, examples FROM sources;

-- name: source
SELECT source, examples FROM sources WHERE name = :name;

-- name: delete_source
DELETE FROM sources WHERE name = :name RETURNING name;

-- name: crawls
SELECT * FROM crawls WHERE number IN :numbers;

-- name: running_crawls
SELECT number, run FROM crawls WHERE summary IS NULL;

-- name: crawl_examples
SELECT examples FROM crawl_examples WHERE crawl = :crawl;

-- name: forget_examples
DELETE FROM crawl_examples WHERE crawl = :crawl;

-- name: hosts
SELECT * FROM hosts WHERE number IN :numbers;

-- name: add_host
INSERT INTO hosts (number, name, leased_until, reserved, last_request, not_before, failures)
VALUES (:number, :name, 0, 0, 0, 0, 0) ON CONFLICT DO NOTHING;

-- name: hosts_with_work
SELECT c.batched, h.* FROM crawl_hosts c JOIN hosts h ON h.number = c.host
WHERE c.crawl = :crawl AND c.given_up IS NULL ORDER BY h.last_request;

-- name: hosts_given_up
SELECT c.host, h.name, c.given_up FROM crawl_hosts c JOIN hosts h ON h.number = c.host
WHERE c.crawl = :crawl AND c.given_up IS NOT NULL ORDER BY h.name;

-- name: note_work
INSERT INTO crawl_hosts (crawl, host, batched) VALUES (:crawl, :host, 0) ON CONFLICT DO NOTHING;

-- name: note_all_work
INSERT INTO crawl_hosts (crawl, host, batched)
SELECT DISTINCT crawl, host, 1 FROM frontier WHERE crawl = :crawl AND queue IN ('new', 'again');

-- name: note_no_work
DELETE FROM crawl_hosts WHERE crawl = :crawl AND host = :host;

-- name: give_up_host
UPDATE crawl_hosts SET given_up = :reason WHERE crawl = :crawl AND host = :host;

-- name: forget_work
DELETE FROM crawl_hosts WHERE crawl = :crawl;

-- name: robots
SELECT rules, failure FROM robots WHERE crawl = :crawl AND origin = :origin AND fetched > :since;

-- name: keep_robots
INSERT INTO robots (crawl, origin, rules, failure, fetched) VALUES (:crawl, :origin, :rules, :failure, :now)
ON CONFLICT (crawl, origin) DO UPDATE SET rules = :rules, failure = :failure, fetched = :now;

-- name: forget_robots
DELETE FROM robots WHERE crawl = :crawl;

-- name: known_urls
SELECT * FROM frontier WHERE number IN :numbers;

-- name: head_of_queue
SELECT * FROM frontier WHERE crawl = :crawl AND queue = :queue AND host = :host
ORDER BY priority DESC, sequence LIMIT :limit;

-- name: numbers_in_queue
SELECT number FROM frontier WHERE crawl = :crawl AND queue = :queue;

-- name: held_urls
SELECT * FROM frontier WHERE crawl = :crawl AND queue = 'held' AND host = :host AND reason = :reason;

-- name: queue_held_urls
UPDATE frontier SET queue = 'new' WHERE crawl = :crawl AND queue = 'held';

-- name: queue_due_urls
UPDATE frontier SET queue = 'again' WHERE crawl = :crawl AND queue = 'done' AND due <= :now;

-- name: depths
SELECT number, depth, CASE WHEN target IS NULL THEN 1 ELSE 0 END FROM frontier WHERE crawl = :crawl ORDER BY number;

-- name: merits
SELECT number, merit, digest IS NOT NULL FROM frontier WHERE crawl = :crawl ORDER BY number;

-- name: count_outcomes
SELECT queue, CASE WHEN run = :run THEN outcome END, CASE WHEN run = :run THEN reason END, count(*), count(document),
    sum(CASE WHEN run = :run THEN records ELSE 0 END)
FROM frontier WHERE crawl = :crawl GROUP BY 1, 2, 3;

-- name: failed_urls
SELECT url, reason FROM frontier
WHERE crawl = :crawl AND queue IN ('done', 'held') AND run = :run AND outcome <> 'skipped' AND reason IS NOT NULL
ORDER BY sequence LIMIT :limit;

-- name: crawl_links
SELECT number, targets FROM crawl_links WHERE crawl = :crawl;

-- name: crawl_texts
SELECT number, page FROM crawl_texts WHERE number IN :numbers;

-- name: crawl_patterns
SELECT * FROM crawl_patterns WHERE number IN :numbers;

-- name: forget_frontier
DELETE FROM frontier WHERE crawl = :crawl;

-- name: forget_links
DELETE FROM crawl_links WHERE crawl = :crawl;

-- name: forget_texts
DELETE FROM crawl_texts WHERE crawl = :crawl;

-- name: forget_patterns
DELETE FROM crawl_patterns WHERE crawl = :crawl;
