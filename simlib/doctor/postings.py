"""Checks the indexes against keys made again from the texts. An extra posting is harmless: the text decides."""

import random
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from simlib.batching import batches
from simlib.doctor.context import REPAIR, CheckupContext, Fault, WouldChangeError, note
from simlib.doctor.indexes import rebuild
from simlib.doctor.results import SAMPLE_SIZE
from simlib.fingerprint.keys import DOC_MASK, HOT, KIND_MASK, WINNOWED
from simlib.fingerprint.postings import build_postings, compute_keys
from simlib.ingest.passage_index import PassageIndex
from simlib.jit import Array, unique_sorted
from simlib.related.keys import make_index_keys
from simlib.related.keyword_index import KeywordIndex
from simlib.store import documents, texts
from simlib.store.index import Index
from simlib.store.segments import look_up
from simlib.text.printable import pluralise
from simlib.text.tokens import pack_texts

DOCUMENTS_PER_READ = 5000
BATCH_BYTES = 8 << 20


def check_postings(context: CheckupContext) -> Iterator[Fault]:
    begun, compared = {name for (name,) in context.rows("index_names")}, []
    for name, (kind, find_missing) in _INDEXES.items():
        if name in context.broken or not (name in begun or name == "passages"):
            continue
        try:
            index = kind(context.database)
        except WouldChangeError:
            yield note(f"this simlib has yet to build its index of {name}", "`simlib run` builds it")
            continue
        count, lacking = _compare_index(context, index, find_missing)
        checked = pluralise(count, "document")
        compared.append(f"{name} of {checked}")
        if lacking:
            problem = f"the index of {name} lacks keys of {len(lacking):,} of the {checked} checked"
            yield Fault(problem, REPAIR, partial(rebuild, name), context.names(lacking))
    context.checked["postings"] = ", ".join(compared) or "none"


def _compare_index(context: CheckupContext, index: Index, find_missing: Callable[..., Array]) -> tuple[int, list[int]]:
    database, count, lacking = context.database, 0, list[int]()
    with database.reading():
        chosen = documents.numbers_after(database, None, 0, sys.maxsize)
    if not context.full:
        chosen = sorted(random.Random(context.seed).sample(chosen, min(SAMPLE_SIZE, len(chosen))))
    for at in range(0, len(chosen), DOCUMENTS_PER_READ):
        with database.reading():
            rows = database.run("indexed_documents", stage=index.name, numbers=chosen[at : at + DOCUMENTS_PER_READ])
            stored = documents.get_documents(database, [row[0] for row in rows])
            readable = {number: each for number, each in stored.items() if each.block not in context.unreadable}
            for batch in batches(texts.read_texts(database, readable), lambda row: len(row[1]), BATCH_BYTES):
                numbers = np.array([each.number for each, _ in batch])
                absent = find_missing(index, numbers, [text for _, text in batch])
                lacking += numbers[np.unique(absent & DOC_MASK)].tolist()
                count += len(batch)
        context.progress(f"Checking {index.name}", min(at + DOCUMENTS_PER_READ, len(chosen)), len(chosen))
    return count, lacking


def _find_missing_passages(index: PassageIndex, numbers: Array, encoded: Sequence[bytes]) -> Array:
    """Return the postings that the index lacks. A shingle may be held as hot, if its windows' keys are held too."""
    keys, places = compute_keys(pack_texts(list(encoded)), index.language), np.arange(len(numbers))

    def made(hot: Array) -> Array:
        return build_postings([keys], places, hot, len(numbers), index.folding)

    absent = _find_absent(index, numbers, made(np.empty(0, np.uint64)))
    is_shingle = absent & KIND_MASK == WINNOWED
    shingles, lacking = absent[is_shingle], [absent[~is_shingle]]
    if len(shingles):
        lacking.append(_find_absent(index, numbers, shingles | HOT))
        # A shingle's earliest holders came before it was hot, so each document goes by its own.
        owners, wanted = shingles & DOC_MASK, []
        for place in np.unique(owners).tolist():
            own, hot = compute_keys(pack_texts([encoded[place]]), index.language), shingles[owners == place] & ~DOC_MASK
            wanted.append(build_postings([own], np.zeros(1), hot, 1, index.folding) | np.uint64(place))
        lacking.append(_find_absent(index, numbers, np.sort(np.concatenate(wanted))))
    return np.concatenate(lacking)


def _find_missing_keywords(index: KeywordIndex, numbers: Array, encoded: Sequence[bytes]) -> Array:
    keys, owners = make_index_keys(index.find_keywords(list(encoded)))
    return _find_absent(index, numbers, unique_sorted(np.sort(keys | owners.astype(np.uint64))))


def _find_absent(index: Index, numbers: Array, wanted: Array) -> Array:
    """Return those of the sorted postings that the index lacks. Their places point into the sorted `numbers`."""
    near = [s for s in index.segments() if s.first_document <= numbers[-1] and numbers[0] <= s.last_document]
    for overflow in (False, True):
        keys = unique_sorted(wanted & ~DOC_MASK)
        hits = look_up(index.database, near, keys, overflow)
        places = np.minimum(numbers.searchsorted(hits.documents), len(numbers) - 1)
        own = numbers[places] == hits.documents
        wanted = wanted[~np.isin(wanted, keys[hits.keys[own]] | places[own].astype(np.uint64))]
    return wanted


_INDEXES: dict[str, tuple[Any, Callable[..., Array]]] = {
    "passages": (PassageIndex, _find_missing_passages),
    "keywords": (KeywordIndex, _find_missing_keywords),
}
