#!/usr/bin/env python3
"""Load 80 million keys into the keyword index on PostgreSQL, and time look-ups. It makes and drops its own database.

The keys are random and go in by the index's own code, in batches as large as `related` makes, and are merged as usual.
Times are wall milliseconds, with the server on this machine. Every look-up is checked to give its document.
"""

import argparse
import json
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import numpy as np
import psycopg2

import simlib
from simlib.jit import Array, unique_sorted
from simlib.progress import no_progress
from simlib.related.keys import QUERY_WORDS
from simlib.related.keyword_index import KeywordIndex
from simlib.related.results import LEVELS
from simlib.store.keys import SUBJECT_KEY_BITS
from simlib.store.segments import look_up

KEYS_PER_DOCUMENT, BATCH_DOCUMENTS = 250, 8000  # about those of Chinese news
TRIALS = 200


@contextmanager
def own_database(server: str) -> Iterator[str]:
    name = f"benchmark_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


def keys_of(batch: int) -> Array:
    """A row for each document."""
    shape = BATCH_DOCUMENTS, KEYS_PER_DOCUMENT
    keys = np.random.default_rng(batch).integers(0, 1 << SUBJECT_KEY_BITS, shape, np.uint64)
    return keys << np.uint64(64 - SUBJECT_KEY_BITS)


def load(corpus: simlib.Corpus, index: KeywordIndex, batches: int) -> float:
    """Return the seconds that the index took. The documents are placeholders, without which a merge drops keys."""
    corpus.ingest({"id": number, "text": "-"} for number in range(batches * BATCH_DOCUMENTS))
    start, places = time.perf_counter(), np.arange(BATCH_DOCUMENTS)
    for batch in range(batches):
        postings = unique_sorted(np.sort(keys_of(batch) | places[:, None].astype(np.uint64), axis=None))
        with index.database.writing():
            index.add(postings, places + 1 + batch * BATCH_DOCUMENTS)
        index.merge(no_progress)
    return time.perf_counter() - start


def look_up_ms(index: KeywordIndex, batches: int, count: int) -> dict[str, float]:
    chance, times = np.random.default_rng(count), []
    for _ in range(TRIALS):
        batch, place = int(chance.integers(batches)), int(chance.integers(BATCH_DOCUMENTS))
        keys, start = np.unique(keys_of(batch)[place, :count]), time.perf_counter()
        with index.database.reading():
            hits = look_up(index.database, index.segments(), keys)
        times.append(1000 * (time.perf_counter() - start))
        assert (hits.documents == 1 + batch * BATCH_DOCUMENTS + place).sum() == len(keys)
    return {"median": round(float(np.median(times)), 2), "p95": round(float(np.percentile(times, 95)), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("postgresql", metavar="URL")
    parser.add_argument("--millions", type=int, default=80)
    options = parser.parse_args()
    batches = -(-options.millions * 10**6 // (KEYS_PER_DOCUMENT * BATCH_DOCUMENTS))
    with own_database(options.postgresql) as url, simlib.Corpus.open(url) as corpus:
        index = KeywordIndex(corpus.database)
        seconds = load(corpus, index, batches)
        with index.database.reading():
            segments, size = index.segments(), index.database.size()
        figures = {"keys": sum(segment.postings for segment in segments), "segments": len(segments)}
        figures |= {"load_s": round(seconds), "database_mb": size // 10**6}
        times = {f"{count}_keys_ms": look_up_ms(index, batches, count) for count in (1, LEVELS, QUERY_WORDS + LEVELS)}
        print(json.dumps(figures | times))


if __name__ == "__main__":
    main()
