-- Times here are seconds since 1970, by the database's clock, so that workers' own clocks need not agree.

-- The sites and folders that the daily run reads.
CREATE TABLE sources (
    name TEXT PRIMARY KEY,
    source TEXT NOT NULL,  -- as JSON
    examples BYTEA NOT NULL  -- of a focus: a MessagePack list of texts
) $by_key;

-- A crawl keeps its frontier from one run to the next.
CREATE TABLE crawls (
    number $key,  -- a hash of its start URLs, collection, scope and focus
    plan TEXT NOT NULL,  -- as JSON
    run BIGINT NOT NULL,
    started DOUBLE PRECISION NOT NULL,
    active DOUBLE PRECISION NOT NULL,
    deadline DOUBLE PRECISION NOT NULL,
    fetched BIGINT NOT NULL,  -- in this run
    discovered BIGINT NOT NULL,
    links BIGINT NOT NULL,
    ranked BIGINT NOT NULL,  -- the links that there were when PageRank was last computed
    summary TEXT  -- as JSON, once the run has ended
);

CREATE TABLE crawl_examples (
    crawl $key,
    examples BYTEA NOT NULL
);

-- One row for all crawls of a host, so that its delay holds across them.
CREATE TABLE hosts (
    number $key,
    name TEXT NOT NULL,
    worker BIGINT,  -- who holds the lease
    leased_until DOUBLE PRECISION NOT NULL,
    crawl BIGINT,  -- what the lease is for
    reserved BIGINT NOT NULL,  -- how much of that crawl's limit of pages it may use
    last_request DOUBLE PRECISION NOT NULL,
    not_before DOUBLE PRECISION NOT NULL,
    failures BIGINT NOT NULL  -- pages in a row
);

-- The hosts on which a run has work left.
CREATE TABLE crawl_hosts (
    crawl BIGINT NOT NULL,
    host BIGINT NOT NULL,
    batched INTEGER NOT NULL,  -- whether it had work when the run began, and so has a batch of its own
    given_up TEXT,  -- why its work waits for the next run
    PRIMARY KEY (crawl, host)
) $by_key;

CREATE TABLE robots (
    crawl BIGINT NOT NULL,
    origin TEXT NOT NULL,
    rules TEXT NOT NULL,
    failure TEXT,
    fetched DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (crawl, origin)
) $by_key;

-- Every address that a crawl knows of. `KnownUrl` explains the columns.
CREATE TABLE frontier (
    number $key,
    crawl BIGINT NOT NULL,
    host BIGINT NOT NULL,
    url TEXT NOT NULL,
    sequence BIGINT NOT NULL,
    depth BIGINT NOT NULL,
    kind TEXT NOT NULL,
    queue TEXT NOT NULL,
    priority DOUBLE PRECISION NOT NULL,
    urgent INTEGER NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    linkers BIGINT NOT NULL,
    anchor TEXT NOT NULL,
    merit DOUBLE PRECISION NOT NULL,
    hubs DOUBLE PRECISION NOT NULL,
    off_topic BIGINT NOT NULL,
    trail TEXT NOT NULL,
    redirects INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    run BIGINT NOT NULL,
    outcome TEXT,
    reason TEXT,
    target TEXT,
    document TEXT,
    records BIGINT NOT NULL,
    is_fruit INTEGER NOT NULL,
    digest BIGINT,
    etag TEXT,
    modified TEXT,
    lastmod DOUBLE PRECISION,
    checked DOUBLE PRECISION NOT NULL,
    changed DOUBLE PRECISION NOT NULL,
    due DOUBLE PRECISION NOT NULL
);
CREATE INDEX frontier_in_order ON frontier (crawl, queue, host, priority DESC, sequence);

CREATE TABLE crawl_links (
    number $key,  -- of the page that has them
    crawl BIGINT NOT NULL,
    targets BYTEA NOT NULL  -- their numbers, as little-endian 64-bit integers
);
CREATE INDEX crawl_links_by_crawl ON crawl_links (crawl);

-- The first address at which a crawl met a text; met it on one path; or met its wording, whatever the digits.
CREATE TABLE crawl_texts (
    number $key,  -- a hash of the crawl and of that
    crawl BIGINT NOT NULL,
    page BIGINT NOT NULL
);

-- What the addresses of one shape have led to.
CREATE TABLE crawl_patterns (
    number $key,
    crawl BIGINT NOT NULL,
    barren BIGINT NOT NULL,  -- pages since the last article
    articles BIGINT NOT NULL
);
