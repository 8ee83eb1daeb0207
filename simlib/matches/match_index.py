"""Matches each stored document with the others, and again whenever a change could alter its matches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simlib.align.common_wording import CommonWording
from simlib.align.queries import get_query
from simlib.batching import batches
from simlib.check.corpus_search import search_corpus
from simlib.check.drafts import BATCH_CHARACTERS, prepare_drafts
from simlib.check.method import WORD_METHODS, Method
from simlib.check.options import CheckOptions
from simlib.check.scoring import score_spans
from simlib.check.source_filter import SourceFilter
from simlib.document import Document, DocumentVersion
from simlib.identity import is_same_document
from simlib.ingest.passage_index import PassageIndex
from simlib.jit import Array
from simlib.matches import table
from simlib.matches.attribution import Affected, Attribution, Credit
from simlib.matches.table import Extent, MatchRow
from simlib.progress import Progress, no_progress
from simlib.store import documents, texts
from simlib.store.counters import read_counter
from simlib.store.database import insert_rows
from simlib.store.index import DOCUMENT_BYTES, Index
from simlib.store.work_queue import EVERYTHING, make_pending
from simlib.text.tokens import WORD

VERSION = "3"  # raise it to have every corpus matched anew
BATCH_BYTES = 4 << 20  # for one transaction
REVISED_AT_ONCE = 200
_NOBODY = Affected(set(), set(), set())


class _Outcome(NamedTuple):
    document: int
    seen: int
    rows: list[MatchRow]
    inputs: set[int]
    """The holders that decided its matches."""
    affected: Affected


class _MatchedRow(NamedTuple):
    document: int
    seen: int
    needs: int
    is_changed: int


@dataclass
class _AnyOther(SourceFilter):
    """Allows every document but the draft, whose id is its number.

    Its older versions are searched too, since it did not take from others what they hold.
    """

    def allows(self, draft: Document, source: DocumentVersion) -> bool:
        return source.number != draft.id


class MatchIndex(Index):
    """Stores each document's matches. It takes the passages that `methods` find by words, and their candidates."""

    def __init__(self, passages: PassageIndex, methods: Sequence[Method] = WORD_METHODS) -> None:
        super().__init__(passages.database, "matches", VERSION, 0, BATCH_BYTES)
        self.passages, self.methods, self.found, self._revised = passages, methods, 0, set[int]()
        self._members: dict[str, tuple[int, Array]] = {}

    def catch_up(self, progress: Progress, within: range = EVERYTHING) -> int:
        """Match what is pending, and return how many documents that was.

        It also revises the documents that these outdate, whose own range another process may have finished.
        """
        done = super().catch_up(progress, within)
        while self._revised:
            numbers, self._revised = sorted(number for number in self._revised if number not in within), set()
            for part in batches(numbers, lambda _: 1, REVISED_AT_ONCE):
                with self.database.reading():
                    batch = list(texts.read_texts(self.database, documents.get_documents(self.database, part)))
                self.take_or_set_aside(batch)
            done += len(numbers) + super().catch_up(progress, within)
        return done

    def take(self, batch: list[tuple[DocumentVersion, bytes]]) -> None:
        """Match a batch and store the result. A date or a watch that changes meanwhile leaves it all pending."""
        database, numbers = self.database, [stored.number for stored, _ in batch]
        with database.reading():
            revision, current = read_counter(database, "revision"), documents.get_documents(database, numbers)
        self.passages.catch_up(no_progress)
        batch = [(current[stored.number], text) for stored, text in batch if stored.number in current]
        parts = batches(batch, lambda row: len(row[1]) + DOCUMENT_BYTES, BATCH_CHARACTERS)
        outcomes = [outcome for part in parts for outcome in self._outcomes(part)]
        with database.writing():
            if read_counter(database, "revision") != revision:
                self._revised.update(numbers)
                return
            finished = set(self.finish(numbers))
            self.found += self._save([outcome for outcome in outcomes if outcome.document in finished])

    def _outcomes(self, batch: list[tuple[DocumentVersion, bytes]]) -> list[_Outcome]:
        options, database, language = CheckOptions(), self.database, self.passages.language
        drafts = prepare_drafts(
            [Document(stored.number, text.decode()) for stored, text in batch], [], language, options
        )
        wording, source_filter = CommonWording(language.folding), _AnyOther.of(options, database, no_progress)

        def attribution(at: int) -> Attribution:
            (stored, text), holders = batch[at], list(search.found[at].values())
            return Attribution(
                stored, text, drafts.batch.of(at), get_query(drafts.queries, at), holders, watched, language, wording
            )

        with database.reading(), search_corpus(self.passages, drafts, self.methods, source_filter, set()) as search:
            seen, watched = documents.newest_number(database), table.watched_collections(database)
            states = self._states([stored.number for stored, _ in batch])
            for collection in watched:
                search.add_holders_among(self._members_of(collection, seen))
            for at, (stored, _) in enumerate(batch):
                if stored.collection in watched and search.found[at]:
                    search.add_every_holder(at, ~attribution(at).common[stored.collection])
        return [
            _outcome(attribution(at), seen, states[stored.number])
            if search.found[at]
            else _Outcome(stored.number, seen, [], set(), _NOBODY)
            for at, (stored, _) in enumerate(batch)
        ]

    def _members_of(self, collection: str, newest: int) -> Array:
        """Return the sorted numbers of a collection's documents. Only those since the last call are read."""
        last, numbers = self._members.get(collection, (0, np.empty(0, np.int64)))
        if newest > last:
            more = documents.numbers_after(self.database, collection, last, newest)
            self._members[collection] = newest, (numbers := np.concatenate([numbers, np.array(more, np.int64)]))
        return numbers

    def _save(self, outcomes: list[_Outcome]) -> int:
        """Store the outcomes, under the lock.

        What others stored or deleted meanwhile makes a document pending again.
        """
        database, numbers = self.database, [outcome.document for outcome in outcomes]
        inputs = [(holder, outcome.document) for outcome in outcomes for holder in outcome.inputs]
        alive = set(documents.sort_by_age(database, list({holder for holder, _ in inputs})))
        found = table.revise(database, numbers, [row for each in outcomes for row in each.rows if row.source in alive])
        again = {document for holder, document in inputs if holder not in alive}

        states = self._states(numbers)
        changed = [outcome.document for outcome in outcomes if states[outcome.document].is_changed]
        # A holder that the search did not give still cites one that it gave, or depends on it.
        copies = self._by_holder("copies_citing", {at for each in outcomes for at in each.affected.outranked})
        dependents = self._by_holder(
            "match_dependents", set(changed).union(*(each.affected.crowded for each in outcomes))
        )
        needs = dict[int, int]()
        for outcome in outcomes:
            outranked, flipped, crowded = outcome.affected
            affected = outranked.union(flipped, *(copies[at] for at in outranked), *(dependents[at] for at in crowded))
            if states[outcome.document].is_changed:
                again |= (affected | dependents[outcome.document]).difference(numbers)
            else:
                needs |= {number: max(needs.get(number, 0), outcome.document) for number in affected}
            states[outcome.document] = states[outcome.document]._replace(seen=outcome.seen, is_changed=0)
        states |= self._states(documents.sort_by_age(database, [number for number in needs if number not in states]))
        states = {at: state._replace(needs=max(state.needs, needs.get(at, 0))) for at, state in states.items()}
        database.put("matched", _MatchedRow._fields, list(states.values()))
        database.run("delete_match_inputs", numbers=numbers)
        insert_rows(database, "match_inputs", ("holder", "document"), sorted(row for row in inputs if row[0] in alive))
        again.update(state.document for state in states.values() if state.needs > state.seen > 0)
        self._revised |= again
        make_pending(database, self.name, sorted(again))
        return found

    def _states(self, numbers: list[int]) -> dict[int, _MatchedRow]:
        known = {row[0]: _MatchedRow(*row) for row in self.database.run("matched", numbers=numbers)}
        return {number: known.get(number) or _MatchedRow(number, 0, 0, 0) for number in numbers}

    def _by_holder(self, query: str, holders: set[int]) -> dict[int, set[int]]:
        found = defaultdict(set)
        for holder, document in self.database.run(query, numbers=sorted(holders)):
            found[holder].add(document)
        return found


def _outcome(attribution: Attribution, seen: int, before: _MatchedRow) -> _Outcome:
    document, credits = attribution.document, attribution.credits()
    rows = [_row(attribution, credit) for credit in credits if not is_same_document(document, credit.source)]
    inputs = attribution.witnesses().union(*([credit.source.number, *credit.rivals] for credit in credits))
    is_news = before.is_changed or not before.seen
    affected = attribution.affected(bool(before.is_changed)) if is_news else _NOBODY
    return _Outcome(document.number, seen, rows, inputs, affected)


def _row(attribution: Attribution, credit: Credit) -> MatchRow:
    tokens, spans = attribution.tokens, credit.spans
    extents = [
        Extent(s.kind, int(tokens.starts[s.first]), int(tokens.ends[s.last - 1]), s.source_start, s.source_end)
        for s in spans
    ]
    score, words = score_spans(spans, len(tokens.hashes))[0], attribution.weight(spans) // WORD
    return MatchRow(
        attribution.document.number, credit.source.number, 0, 0, score, words, int(bool(credit.rivals)), 0, extents
    )
