"""Removes near-duplicates from files or rows, on this machine."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import msgspec
import numpy as np

from simlib.batching import skip_problems
from simlib.document import Document, Problem, repeated_id
from simlib.duplicates.classifier_options import choose_category, resolve_method
from simlib.duplicates.conversion import convert_rows
from simlib.duplicates.duplicate_index import DuplicateIndex
from simlib.duplicates.method import Method
from simlib.duplicates.output import REMOVED, SET_ASIDE, encode_set_aside
from simlib.duplicates.results import Deduplicated, DuplicatePair, Removal, Summary
from simlib.duplicates.rows import encode_row, make_removal
from simlib.duplicates.spool import SpooledDocuments, Verdicts
from simlib.duplicates.summary import summarise
from simlib.files import scratch_folder
from simlib.jit import Array
from simlib.language.folding import local_folding
from simlib.progress import Progress, no_progress
from simlib.readers.inputs import Inputs, read_inputs
from simlib.readers.keywords import ReadKeywords
from simlib.readers.options import ReadOptions

if TYPE_CHECKING:
    from simlib.ingest.open_corpus import OpenCorpus

REMOVALS_PER_WRITE = 10_000
ROWS = "rows"  # the scratch file that becomes `kept`


def dedup_into(
    folder: Path,
    items: Iterable[Document | Problem],
    method: Method,
    options: ReadOptions,
    *,
    output_format: str = "jsonl",
    corpus: "OpenCorpus | None" = None,
    category: str | None = None,
    on_problem: Callable[[Problem], None],
    progress: Progress = no_progress,
) -> tuple[Summary, list[DuplicatePair]]:
    """Write a run's results into a scratch folder. With a `corpus`, what it holds already is removed as well."""
    broken, index = 0, DuplicateIndex(corpus.database, method, progress) if corpus else None
    only = choose_category(category, corpus.database if corpus else None, progress)
    spool = SpooledDocuments(folder, method, index.folding if index else local_folding(), options, only, ROWS)
    with spool, (folder / SET_ASIDE).open("wb") as aside:

        def note(problem: Problem) -> None:
            nonlocal broken
            on_problem(problem)
            if problem.lost:
                broken += 1
                aside.write(encode_set_aside(problem))

        read, verdicts = _judge_all(spool, items, index, note, progress)
        with (folder / REMOVED).open("wb") as file:
            file.writelines(map(msgspec.json.Encoder().encode_lines, _iter_removals(spool, verdicts)))
        found = summarise(method, (read, broken), verdicts, spool.fetch, spool.folding)
        progress("Writing", 0, None)
        spool.rows.keep_only(_kept_mask(spool, read, verdicts))
    if output_format == "jsonl":
        (folder / ROWS).rename(folder / "kept.jsonl")
    else:
        convert_rows(folder / ROWS, folder / f"kept.{output_format}")
    return found


def dedup(
    rows: Inputs,
    threshold: float = 0.8,
    *,
    method: str = "jaccard",
    features: str | os.PathLike[str] | None = None,
    category: str | None = None,
    against: "OpenCorpus | None" = None,
    **reading: Unpack[ReadKeywords],
) -> Deduplicated:
    """Remove near-duplicates from rows, texts or files, and with `against` whatever that corpus holds already.

    The result is in memory; the command line streams. `reading` takes the fields of `ReadOptions`.
    """
    options, problems = ReadOptions(**reading), list[Problem]()
    items = read_inputs(Path(rows) if isinstance(rows, str) else rows, options)
    originals: list[Any] = []

    def remember() -> Iterator[Document | Problem]:
        for item in items:
            if isinstance(item, Document):
                row = item.row
                originals.append(row if isinstance(row, dict) else msgspec.json.decode(encode_row(item, options)))
            yield item

    chosen = resolve_method(method, threshold, features)
    index = DuplicateIndex(against.database, chosen, no_progress) if against else None
    only = choose_category(category, against.database if against else None, no_progress)
    folding = index.folding if index else local_folding()
    with scratch_folder() as folder, SpooledDocuments(folder, chosen, folding, options, only) as spool:
        read, verdicts = _judge_all(spool, remember(), index, problems.append, no_progress)
        kept = list(compress(originals, _kept_mask(spool, read, verdicts)))
        return Deduplicated(kept, [one for part in _iter_removals(spool, verdicts) for one in part], problems)


def _judge_all(
    spool: SpooledDocuments,
    items: Iterable[Document | Problem],
    index: DuplicateIndex | None,
    on_problem: Callable[[Problem], None],
    progress: Progress,
) -> tuple[int, Verdicts]:
    """Spool the documents and judge them. Return how many were read, and which of them go."""
    spool.add(skip_problems(items, on_problem))
    read = len(spool)
    for problem in _find_repeated_ids(spool):
        on_problem(problem)
    if index:
        index.add_candidates(spool)
    return read, spool.judge(progress)


def _find_repeated_ids(spool: SpooledDocuments) -> Iterator[Problem]:
    for numbers in spool.namesakes():
        texts: dict[tuple[str, str], set[int]] = {}
        for name, text in spool.fetch(numbers):
            known = texts.setdefault((name.collection, str(name.id)), set())
            if known and hash(text) not in known:
                yield repeated_id(name.id, name.collection, name.file, name.line)
            known.add(hash(text))


def _kept_mask(spool: SpooledDocuments, read: int, verdicts: Verdicts) -> Array:
    staying = np.arange(len(spool)) < read
    staying[verdicts.removed] = False
    return staying


def _iter_removals(spool: SpooledDocuments, verdicts: Verdicts) -> Iterator[list[Removal]]:
    for at in range(0, len(verdicts.removed), REMOVALS_PER_WRITE):
        removed, kept, similarities = (column[at : at + REMOVALS_PER_WRITE] for column in verdicts)
        yield list(map(make_removal, spool.names(removed), spool.names(kept), similarities.tolist()))
