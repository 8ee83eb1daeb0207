"""What each stage of the daily job does, and how it is cut into batches."""

from collections import Counter
from itertools import pairwise
from math import ceil

from simlib.classify.category_index import CategoryIndex, corpus_classifier
from simlib.crawl import source_table
from simlib.daily import drop_folders
from simlib.daily.run import Counts, Log
from simlib.duplicates.duplicate_index import DuplicateIndex
from simlib.duplicates.method import method_of
from simlib.errors import SimlibError
from simlib.ingest.open_corpus import OpenCorpus
from simlib.matches import watches
from simlib.matches.match_index import MatchIndex
from simlib.progress import no_progress
from simlib.related.keyword_index import KeywordIndex
from simlib.semantic.activation import scheme_in
from simlib.semantic.embedding_index import EmbeddingIndex
from simlib.store import set_aside
from simlib.store.index import EVERYTHING, Index
from simlib.store.keys import hash_key

# A task costs two seconds to start, so each gets about a minute's work.
INDEXED_PER_BATCH, MATCHED_PER_BATCH = 200_000, 10_000
EMBEDDED_PER_BATCH = 500
MOST_BATCHES = 256
THRESHOLD = 0.8


def plan_crawl(corpus: OpenCorpus) -> list[str]:
    if not any(source.plan for source in source_table.all_sources(corpus.database)):
        return []
    from simlib.crawl import crawl as jobs
    from simlib.crawl import requests

    hosts = jobs.hand_out(corpus.database, requests.saved_requests(corpus.database))
    return [" ".join(hosts[at::MOST_BATCHES]) for at in range(min(len(hosts), MOST_BATCHES))]


def crawl(corpus: OpenCorpus, batch: str | None, log: Log) -> Counts:
    if not (hosts := (batch or " ".join(plan_crawl(corpus))).split()):
        return {}
    from simlib.crawl import crawl as jobs

    database, counts, errors = corpus.database, Counter[str](), []
    jobs.work_on(database, *hosts)
    for done in jobs.summaries(database, hosts):
        counts.update(
            {name: getattr(done, name) for name in ("fetched", "stored", "records", "unchanged", "skipped", "failed")}
        )
        errors += [f"{done.source}: {error}" for error in done.errors]
        if done.stopped_by:
            log(f"{done.source}: stopped by the limit of {', '.join(done.stopped_by)}; {done.waiting:,} pages wait")
        with database.writing():
            set_aside.clear(database, [origin := hash_key(done.source)])
            for failure in done.failures:
                set_aside.put(database, "crawl", failure.url, failure.reason, origin=origin)
    return raise_if_errors(errors, counts, log)


def plan_folders(corpus: OpenCorpus) -> list[str]:
    saved = [source for source in source_table.all_sources(corpus.database) if source.path]
    parts = {source.name: drop_folders.parts_of(corpus.database, source) for source in saved}
    return [f"{part}/{count}/{name}" for name, count in parts.items() for part in range(count)]


def folders(corpus: OpenCorpus, batch: str | None, log: Log) -> Counts:
    counts, errors, database = Counter[str](), [], corpus.database
    for each in [batch] if batch else [f"0/1/{s.name}" for s in source_table.all_sources(database) if s.path]:
        part, parts, name = each.split("/", 2)
        try:
            for done in drop_folders.read_part(
                corpus.index, source_table.source_named(database, name)[0], int(part), int(parts)
            ):
                counts.update(done)
        except SimlibError as error:
            errors.append(str(error))
    return raise_if_errors(errors, counts, log)


def plan_classify(corpus: OpenCorpus) -> list[str]:
    classifier = corpus_classifier(corpus.database)
    return _ranges(CategoryIndex(corpus.database, classifier), INDEXED_PER_BATCH) if classifier else []


def classify(corpus: OpenCorpus, batch: str | None, log: Log) -> Counts:
    classifier = corpus_classifier(corpus.database)
    return _worked(CategoryIndex(corpus.database, classifier), batch) if classifier else {}


def plan_fingerprint(corpus: OpenCorpus) -> list[str]:
    return _ranges(KeywordIndex(corpus.database), INDEXED_PER_BATCH) or _ranges(corpus.index, INDEXED_PER_BATCH)


def fingerprint(corpus: OpenCorpus, batch: str | None, log: Log) -> Counts:
    _worked(corpus.index, batch)
    return _worked(KeywordIndex(corpus.database), batch)


def plan_embed(corpus: OpenCorpus) -> list[str]:
    index = _embedding_index(corpus)
    return _ranges(index, EMBEDDED_PER_BATCH) if index else []


def embed(corpus: OpenCorpus, batch: str | None, log: Log) -> Counts:
    if not (index := _embedding_index(corpus)):
        return {}
    counts = _worked(index, batch)
    index.link(no_progress)
    return counts


def _embedding_index(corpus: OpenCorpus) -> EmbeddingIndex | None:
    scheme = scheme_in(corpus.database)
    return EmbeddingIndex(corpus.database, scheme, download=True) if scheme else None


def plan_match(corpus: OpenCorpus) -> list[str]:
    return _ranges(MatchIndex(corpus.index), MATCHED_PER_BATCH)


def match(corpus: OpenCorpus, batch: str | None, log: Log) -> Counts:
    index = MatchIndex(corpus.index)
    return _worked(index, batch) | {"matches": index.found}


def group(corpus: OpenCorpus, batch: str | None, log: Log) -> Counts:
    index = DuplicateIndex(corpus.database, method_of("jaccard", THRESHOLD), no_progress)
    return {"documents": index.grouped - index.set_aside, "set_aside": index.set_aside}


def publish(corpus: OpenCorpus, batch: str | None, log: Log) -> Counts:
    if not corpus.elasticsearch_url:
        return {}
    from simlib.search.publish import publish

    return publish(corpus.database, corpus.elasticsearch_url)


def notify(corpus: OpenCorpus, batch: str | None, log: Log) -> Counts:
    made = watches.make_digests(corpus.database)
    for digest in made:
        log(f"{digest.collection}: {digest.count:,} new matches; `simlib watch digest` shows them")
    return {"digests": len(made), "sent": watches.send_digests(corpus.database)}


def _ranges(index: Index, size: int) -> list[str]:
    """They cover all numbers, since working on one may make older documents pending."""
    with index.database.reading():
        parts = min(ceil(index.pending() / size), MOST_BATCHES)
        starts = (
            [row[0] for row in index.database.run("pending_starts", stage=index.name, parts=parts)] if parts else []
        )
    edges = [EVERYTHING.start, *starts[1:], EVERYTHING.stop]
    return [f"{first}-{stop}" for first, stop in pairwise(edges)] if starts else []


def _worked(index: Index, batch: str | None) -> Counts:
    done = index.catch_up(no_progress, range(*map(int, batch.split("-"))) if batch else EVERYTHING)
    return {"documents": done - index.set_aside, "set_aside": index.set_aside}


def raise_if_errors(errors: list[str], counts: Counter[str], log: Log) -> Counts:
    if errors:
        log(", ".join(f"{count:,} {name}" for name, count in counts.items()))
        raise SimlibError("; ".join(errors))
    return dict(counts)
