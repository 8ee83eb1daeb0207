"""What each stage of the daily job does, and how its work is cut into batches. run.py lists the stages.

Each function imports what it needs, so that parsing the DAG loads nothing heavy.
"""

from __future__ import annotations

import logging
from collections import Counter
from itertools import pairwise
from math import ceil
from typing import TYPE_CHECKING

from simlib.errors import SimlibError
from simlib.progress import no_progress
from simlib.store.work_queue import EVERYTHING, split_pending
from simlib.text.printable import one_line

if TYPE_CHECKING:
    from simlib.ingest.open_corpus import OpenCorpus
    from simlib.semantic.embedding_index import EmbeddingIndex
    from simlib.store.index import Index

log = logging.getLogger(__name__)
Counts = dict[str, int]

# A task costs two seconds to start, so each gets about a minute's work.
INDEXED_PER_BATCH, MATCHED_PER_BATCH = 200_000, 10_000
EMBEDDED_PER_BATCH = 500
MAX_BATCHES = 256
THRESHOLD = 0.8
CRAWL_COUNTS = ("fetched", "stored", "records", "unchanged", "skipped", "failed")


def plan_crawl(corpus: OpenCorpus) -> list[str]:
    from simlib.crawl import source_table

    if not any(source.plan for source in source_table.list_sources(corpus.database)):
        return []
    from simlib.crawl.crawl import create_batches
    from simlib.crawl.requests import load_requests

    hosts = create_batches(corpus.database, load_requests(corpus.database))
    return [" ".join(hosts[at::MAX_BATCHES]) for at in range(min(len(hosts), MAX_BATCHES))]


def crawl(corpus: OpenCorpus, batch: str | None = None) -> Counts:
    if not (hosts := (batch or " ".join(plan_crawl(corpus))).split()):
        return {}
    from simlib.crawl.crawl import crawl_batches, get_results
    from simlib.store import set_aside
    from simlib.store.keys import hash_key

    database, counts, errors = corpus.database, Counter[str](), []
    crawl_batches(database, *hosts)
    for done in get_results(database, hosts):
        counts.update({name: getattr(done, name) for name in CRAWL_COUNTS})
        errors += [f"{done.source}: {error}" for error in done.errors]
        if done.stopped_by:
            limits = ", ".join(done.stopped_by)
            log.info(one_line(f"{done.source}: stopped by the limit of {limits}; {done.waiting:,} pages wait"))
        with database.writing():
            set_aside.clear(database, [origin := hash_key(done.source)])
            for failure in done.failures:
                set_aside.put(database, "crawl", failure.url, failure.reason, origin=origin)
    return _raise_if_errors(errors, counts)


def plan_folders(corpus: OpenCorpus) -> list[str]:
    from simlib.crawl import source_table
    from simlib.daily import drop_folders

    saved = [source for source in source_table.list_sources(corpus.database) if source.path]
    parts = {source.name: drop_folders.count_parts(corpus.database, source) for source in saved}
    return [f"{part}/{count}/{name}" for name, count in parts.items() for part in range(count)]


def folders(corpus: OpenCorpus, batch: str | None = None) -> Counts:
    from simlib.crawl import source_table
    from simlib.daily import drop_folders

    counts, errors, database = Counter[str](), [], corpus.database
    for each in [batch] if batch else [f"0/1/{s.name}" for s in source_table.list_sources(database) if s.path]:
        part, parts, name = each.split("/", 2)
        try:
            source = source_table.get_source(database, name)[0]
            for done in drop_folders.read_part(corpus.index, source, int(part), int(parts)):
                counts.update(done)
        except SimlibError as error:
            errors.append(str(error))
    return _raise_if_errors(errors, counts)


def plan_classify(corpus: OpenCorpus) -> list[str]:
    from simlib.classify.category_index import CategoryIndex, get_corpus_classifier

    classifier = get_corpus_classifier(corpus.database)
    return _plan_ranges(CategoryIndex(corpus.database, classifier), INDEXED_PER_BATCH) if classifier else []


def classify(corpus: OpenCorpus, batch: str | None = None) -> Counts:
    from simlib.classify.category_index import CategoryIndex, get_corpus_classifier

    classifier = get_corpus_classifier(corpus.database)
    return _catch_up(CategoryIndex(corpus.database, classifier), batch) if classifier else {}


def plan_fingerprint(corpus: OpenCorpus) -> list[str]:
    from simlib.related.keyword_index import KeywordIndex

    keywords = KeywordIndex(corpus.database)
    return _plan_ranges(keywords, INDEXED_PER_BATCH) or _plan_ranges(corpus.index, INDEXED_PER_BATCH)


def fingerprint(corpus: OpenCorpus, batch: str | None = None) -> Counts:
    from simlib.related.keyword_index import KeywordIndex

    _catch_up(corpus.index, batch)
    return _catch_up(KeywordIndex(corpus.database), batch)


def plan_embed(corpus: OpenCorpus) -> list[str]:
    index = _embedding_index(corpus)
    return _plan_ranges(index, EMBEDDED_PER_BATCH) if index else []


def embed(corpus: OpenCorpus, batch: str | None = None) -> Counts:
    if not (index := _embedding_index(corpus)):
        return {}
    counts = _catch_up(index, batch)
    index.link(no_progress)
    return counts


def _embedding_index(corpus: OpenCorpus) -> EmbeddingIndex | None:
    from simlib.semantic.activation import load_scheme
    from simlib.semantic.embedding_index import EmbeddingIndex

    scheme = load_scheme(corpus.database)
    return EmbeddingIndex(corpus.database, scheme, download=True) if scheme else None


def plan_match(corpus: OpenCorpus) -> list[str]:
    from simlib.matches.match_index import MatchIndex

    return _plan_ranges(MatchIndex(corpus.index), MATCHED_PER_BATCH)


def match(corpus: OpenCorpus, batch: str | None = None) -> Counts:
    from simlib.matches.match_index import MatchIndex

    index = MatchIndex(corpus.index)
    return _catch_up(index, batch) | {"matches": index.found}


def group(corpus: OpenCorpus, batch: str | None = None) -> Counts:
    from simlib.duplicates.duplicate_index import DuplicateIndex
    from simlib.duplicates.method import make_method

    index = DuplicateIndex(corpus.database, make_method("jaccard", THRESHOLD), no_progress)
    return {"documents": index.grouped - index.set_aside, "set_aside": index.set_aside}


def publish(corpus: OpenCorpus, batch: str | None = None) -> Counts:
    if not corpus.elasticsearch_url:
        return {}
    from simlib.search.publish import publish

    return publish(corpus.database, corpus.elasticsearch_url)


def notify(corpus: OpenCorpus, batch: str | None = None) -> Counts:
    from simlib.matches import digests

    made = digests.make_digests(corpus.database)
    for digest in made:
        log.info(one_line(f"{digest.collection}: {digest.count:,} new matches; `simlib watch digest` shows them"))
    return {"digests": len(made), "sent": digests.send_digests(corpus.database)}


def _plan_ranges(index: Index, size: int) -> list[str]:
    """Cut the pending documents into ranges of numbers, about `size` in each.

    Together the ranges cover all numbers, since working on one document may make older ones pending.
    """
    with index.database.reading():
        parts = min(ceil(index.pending() / size), MAX_BATCHES)
        starts = split_pending(index.database, index.name, parts) if parts else []
    edges = [EVERYTHING.start, *starts[1:], EVERYTHING.stop]
    return [f"{first}-{stop}" for first, stop in pairwise(edges)] if starts else []


def _catch_up(index: Index, batch: str | None) -> Counts:
    done = index.catch_up(no_progress, range(*map(int, batch.split("-"))) if batch else EVERYTHING)
    return {"documents": done - index.set_aside, "set_aside": index.set_aside}


def _raise_if_errors(errors: list[str], counts: Counter[str]) -> Counts:
    if errors:
        log.info(", ".join(f"{count:,} {name}" for name, count in counts.items()))
        raise SimlibError("; ".join(errors))
    return dict(counts)
