"""Removing near-duplicates from files or rows, on this machine."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from simlib.batching import without_problems
from simlib.document import Document, Problem, repeated_id
from simlib.duplicates.classifier_options import chosen_category, chosen_method
from simlib.duplicates.duplicate_index import DuplicateIndex
from simlib.duplicates.method import Method
from simlib.duplicates.output import REMOVED, SET_ASIDE, set_aside
from simlib.duplicates.results import Deduplicated, DuplicatePair, Removal, Summary
from simlib.duplicates.rows import line_of, removal
from simlib.duplicates.spool import SpooledDocuments, Verdicts
from simlib.duplicates.summary import summarise
from simlib.duplicates.tables import convert
from simlib.files import scratch_folder
from simlib.jit import Array
from simlib.language.folding import local_folding
from simlib.progress import Progress, no_progress
from simlib.readers.inputs import Inputs, read_inputs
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
    with (
        _pile(folder, method, options, index, category, progress, ROWS) as pile,
        (folder / SET_ASIDE).open("wb") as aside,
    ):

        def note(problem: Problem) -> None:
            nonlocal broken
            on_problem(problem)
            if problem.lost:
                broken += 1
                aside.write(msgspec.json.encode(set_aside(problem)) + b"\n")

        read, verdicts = _judged(pile, items, index, note, progress)
        with (folder / REMOVED).open("wb") as file:
            file.writelines(map(msgspec.json.Encoder().encode_lines, _removals(pile, verdicts)))
        found = summarise(method, (read, broken), verdicts, pile.fetch, pile.folding)
        progress("Writing", 0, None)
        pile.rows.keep_only(_staying(pile, read, verdicts))
    if output_format == "jsonl":
        (folder / ROWS).rename(folder / "kept.jsonl")
    else:
        convert(folder / ROWS, folder / f"kept.{output_format}")
    return found


def dedup(
    rows: Inputs,
    threshold: float = 0.8,
    *,
    method: str = "jaccard",
    features: str | os.PathLike[str] | None = None,
    category: str | None = None,
    against: "OpenCorpus | None" = None,
    **reading: Any,
) -> Deduplicated:
    """Remove near-duplicates from rows, texts or files, and with `against` whatever that corpus holds already.

    The result is in memory; the command line streams. `reading` takes the fields of `ReadOptions`.
    """
    options, problems = ReadOptions(**reading), list[Problem]()
    items = read_inputs(Path(rows) if isinstance(rows, str) else rows, options)
    originals: list[Any] = []

    def remembered() -> Iterator[Document | Problem]:
        for item in items:
            if isinstance(item, Document):
                originals.append(
                    item.row if isinstance(item.row, dict) else msgspec.json.decode(line_of(item, options))
                )
            yield item

    chosen = chosen_method(method, threshold, features)
    index = DuplicateIndex(against.database, chosen, no_progress) if against else None
    with scratch_folder() as folder, _pile(folder, chosen, options, index, category, no_progress) as pile:
        read, verdicts = _judged(pile, remembered(), index, problems.append, no_progress)
        kept = list(compress(originals, _staying(pile, read, verdicts)))
        return Deduplicated(kept, [one for part in _removals(pile, verdicts) for one in part], problems)


def _pile(
    folder: Path,
    method: Method,
    options: ReadOptions,
    index: DuplicateIndex | None,
    category: str | None,
    progress: Progress,
    rows_name: str | None = None,
) -> SpooledDocuments:
    only = chosen_category(category, index.database if index else None, progress)
    return SpooledDocuments(folder, method, index.folding if index else local_folding(), options, only, rows_name)


def _judged(
    pile: SpooledDocuments,
    items: Iterable[Document | Problem],
    index: DuplicateIndex | None,
    tell: Callable[[Problem], None],
    progress: Progress,
) -> tuple[int, Verdicts]:
    """How many documents were read, and which of them go."""
    pile.add(without_problems(items, tell))
    read = len(pile)
    for problem in _repeated_ids(pile):
        tell(problem)
    if index:
        index.add_candidates(pile)
    return read, pile.judge(progress)


def _repeated_ids(pile: SpooledDocuments) -> Iterator[Problem]:
    for numbers in pile.namesakes():
        texts: dict[tuple[str, str], set[int]] = {}
        for name, text in pile.fetch(numbers):
            known = texts.setdefault((name.collection, str(name.id)), set())
            if known and hash(text) not in known:
                yield repeated_id(name.id, name.collection, name.file, name.line)
            known.add(hash(text))


def _staying(pile: SpooledDocuments, read: int, verdicts: Verdicts) -> Array:
    staying = np.arange(len(pile)) < read
    staying[verdicts.removed] = False
    return staying


def _removals(pile: SpooledDocuments, verdicts: Verdicts) -> Iterator[list[Removal]]:
    for at in range(0, len(verdicts.removed), REMOVALS_PER_WRITE):
        removed, kept, similarities = (column[at : at + REMOVALS_PER_WRITE] for column in verdicts)
        yield list(map(removal, pile.names(removed), pile.names(kept), similarities.tolist()))
