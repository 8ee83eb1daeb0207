"""Matching each stored document with the earlier ones, and again whenever a still earlier text turns up."""

from dataclasses import dataclass
from os.path import isabs
from typing import NamedTuple

from simlib.batching import batches
from simlib.match.priority import age, first_holders, weight, without_boilerplate
from simlib.match.queries import one_of
from simlib.match.scoring import Match
from simlib.model import Document, Progress, Stored, no_progress
from simlib.pipeline.drafts import BATCH_CHARACTERS, Drafts, drafts_of
from simlib.pipeline.eligibility import Eligibility
from simlib.pipeline.finding import search_corpus
from simlib.pipeline.index import DOCUMENT_BYTES, EVERYTHING, Index
from simlib.pipeline.options import CheckOptions
from simlib.pipeline.passages import PassageIndex
from simlib.store import documents, matches, texts
from simlib.store.matches import Extent, Row
from simlib.text.terms import Language
from simlib.text.tokens import WORD, Tokens

VERSION = "2"  # raise it to have every corpus matched anew
BATCH_BYTES = 4 << 20  # for one transaction
REVISED_AT_ONCE = 200


class _Outcome(NamedTuple):
    document: Stored
    seen: int
    rows: list[Row]
    later: list[int]
    """The later documents that share text with it, whose own matches may now be wrong."""


class _Matched(NamedTuple):
    document: int
    moment: int | None
    seen: int
    needs: int


@dataclass
class _AnyOther(Eligibility):
    """A draft's id is its number. Its older versions are searched too, since what they hold it did not take."""

    def allows(self, draft: Document, source: Stored) -> bool:
        return source.number != draft.id


class MatchIndex(Index):
    def __init__(self, passages: PassageIndex) -> None:
        super().__init__(passages.database, "matches", VERSION, 0, BATCH_BYTES)
        self.passages, self.found, self._revised = passages, 0, set[int]()

    def catch_up(self, progress: Progress, within: range = EVERYTHING) -> int:
        """Also revises what these documents outdate, whose own range another process may have finished."""
        done = super().catch_up(progress, within)
        while self._revised:
            numbers, self._revised = sorted(number for number in self._revised if number not in within), set()
            for part in batches(numbers, lambda _: 1, REVISED_AT_ONCE):
                with self.database.reading():
                    batch = list(texts.texts_of(self.database, documents.stored(self.database, part)))
                self.take_or_set_aside(batch)
            done += len(numbers) + super().catch_up(progress, within)
        return done

    def take(self, batch: list[tuple[Stored, bytes]]) -> None:
        self.passages.catch_up(no_progress)
        parts = batches(batch, lambda row: len(row[1]) + DOCUMENT_BYTES, BATCH_CHARACTERS)
        outcomes = [outcome for part in parts for outcome in self._outcomes(part)]
        with self.database.writing():
            finished = set(self.finish([stored.number for stored, _ in batch]))
            self.found += self._save([outcome for outcome in outcomes if outcome.document.number in finished])

    def _outcomes(self, batch: list[tuple[Stored, bytes]]) -> list[_Outcome]:
        options, database = CheckOptions(), self.database
        drafts = drafts_of(
            [Document(stored.number, text.decode()) for stored, text in batch], [], self.passages.language, options
        )
        with database.reading():
            [(seen,)] = database.run("counter", name="document")
            found = search_corpus(self.passages, drafts, _AnyOther.of(options, database, no_progress), set())
        return [
            _outcome(stored, seen, drafts, at, found[at], self.passages.language)
            for at, (stored, _) in enumerate(batch)
        ]

    def _save(self, outcomes: list[_Outcome]) -> int:
        """Under the lock. What others have stored or deleted since the search makes a document pending again."""
        database, numbers = self.database, [outcome.document.number for outcome in outcomes]
        rows = [row for outcome in outcomes for row in outcome.rows]
        alive = documents.stored(database, [row.source for row in rows])
        found = matches.revise(database, numbers, [row for row in rows if row.source in alive])
        again = {row.copy for row in rows if row.source not in alive}

        states, needs = self._states(numbers), dict[int, int]()
        for document, seen, _, later in outcomes:
            before = states[document.number]
            states[document.number] = before._replace(moment=document.moment, seen=seen)
            if before.moment not in (None, document.moment):  # Its date was corrected, which either side may gain by.
                again.update(later, self._citing([document.number, *later]))
            elif before.moment is None and later:
                # A key gives only its earliest holders, but all the other copies cite one of those.
                for number in (*later, *self._citing(later)):
                    needs[number] = max(needs.get(number, 0), document.number)
        states = self._states([number for number in needs if number not in states]) | states
        for number, newest in needs.items():
            states[number] = states[number]._replace(needs=max(states[number].needs, newest))
        database.put("matched", _Matched._fields, list(states.values()))
        again.update(state.document for state in states.values() if state.needs > state.seen > 0)
        self._revised |= again
        database.run("make_pending", stage=self.name, numbers=sorted(again))
        return found

    def _states(self, numbers: list[int]) -> dict[int, _Matched]:
        known = {row[0]: _Matched(*row) for row in self.database.run("matched", numbers=numbers)}
        return {number: known.get(number) or _Matched(number, None, 0, 0) for number in numbers}

    def _citing(self, numbers: list[int]) -> list[int]:
        return [row[0] for row in self.database.run("copies_citing", numbers=numbers)]


def _outcome(document: Stored, seen: int, drafts: Drafts, at: int, found: list[Match], language: Language) -> _Outcome:
    tokens, query = drafts.batch.of(at), one_of(drafts.queries, at)
    shared = without_boilerplate(tokens, found)
    firsts = first_holders(tokens, query, [m for m in shared if age(m.source) < age(document)], language)
    rows = [_row(document, tokens, match) for match in firsts if not _are_one(document, match.source)]
    return _Outcome(
        document, seen, rows, [match.source.number for match in shared if age(match.source) > age(document)]
    )


def _are_one(a: Stored, b: Stored) -> bool:
    """Versions of one document; a file or a page in two collections; or a page and one of its own records."""
    if str(a.id) == str(b.id) and (a.collection == b.collection or isabs(str(a.id)) or (a.url and a.url == b.url)):  # noqa: PTH117
        return True
    return any(page.id == page.url == (other.url or "").partition("#")[0] for page, other in ((a, b), (b, a)))


def _row(document: Stored, tokens: Tokens, match: Match) -> Row:
    spans = match.alignment.spans
    extents = [
        Extent(
            span.kind,
            int(tokens.starts[span.first]),
            int(tokens.ends[span.last - 1]),
            span.source_start,
            span.source_end,
        )
        for span in spans
    ]
    score = sum(span.last - span.first for span in spans) / len(tokens.hashes)
    return Row(
        document.number, match.source.number, 0, 0, score, sum(weight(tokens, s) for s in spans) // WORD, extents
    )
