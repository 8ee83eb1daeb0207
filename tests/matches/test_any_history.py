"""Whatever is added, corrected, deleted, watched and marked, in any order, nothing is lost and nothing is stale."""

import json
import os
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from simlib import Corpus, Document
from simlib.crawl.sources import add_folder
from simlib.matches import table, watches
from simlib.store import documents, texts
from simlib.store.database import is_postgresql
from simlib.timestamps import to_iso
from tests.samples import prose
from tests.upgrades.dumps import schema_in
from tests.web.servers import running

FOOTER = prose("footer", 20)
# Most have the footer, so that it becomes common wording, and stops being so.
TEXTS = st.builds(
    lambda parts, own, footer: "\n\n".join([*(prose(part, 30) for part in parts), *own, *footer]),
    st.lists(st.integers(0, 4), min_size=1, max_size=2, unique=True),
    st.lists(st.integers(100, 999).map(lambda seed: prose(seed, 70)), max_size=1),
    st.sampled_from([[FOOTER], [FOOTER], []]),
)
DATES = st.sampled_from([None, "2020-01-01", "2020-01-01 09:00", "2021-06-01", "2022-01-01T12:00Z", "2023-01-01"])
ROWS = st.lists(
    st.fixed_dictionaries({"id": st.sampled_from([None, 1, 2, 3]), "text": TEXTS, "published": DATES}),
    min_size=1,
    max_size=4,
)
NAMES, PICKS = st.sampled_from(["mon", "tue"]), st.integers(0, 999)


class History(RuleBasedStateMachine):
    def __init__(self, server_url):
        super().__init__()
        self.stack = ExitStack()
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        url = f"sqlite:///{self.folder}/corpus.db"
        if is_postgresql(server_url):
            url = self.stack.enter_context(schema_in(server_url.partition("?")[0], f"history_{os.urandom(8).hex()}"))
        server = self.stack.enter_context(running(database_url=url))
        self.corpus, self.client = server.corpus, server.client
        (self.folder / "drop").mkdir()
        add_folder(self.corpus.database, "ours", self.folder / "drop")
        self.given, self.deleted, self.unread = set(), set(), {}
        self.marks, self.watched, self.serial = {}, set(), count()

    def teardown(self):
        with self.stack:
            self.run()

    def written(self, name, rows):
        (self.folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self.folder / name

    def stored(self):
        with self.corpus.database.reading():
            numbers = documents.numbers_after(self.corpus.database, None, 0, 10**6)
            found = texts.read_texts(self.corpus.database, documents.get_documents(self.corpus.database, numbers))
            return [(each, text.decode()) for each, text in found]

    @rule(name=NAMES, rows=ROWS)
    def ingest_a_file(self, name, rows):
        self.corpus.ingest(self.written(f"{name}.jsonl", rows), collection=name)
        self.given |= {(name, row["text"]) for row in rows}

    @rule(name=NAMES, rows=ROWS)
    def drop_a_file(self, name, rows):
        self.written(f"drop/{name}.jsonl", rows)
        os.utime(self.folder / f"drop/{name}.jsonl", ns=(0, next(self.serial)))
        self.unread[name] = {("ours", row["text"]) for row in rows}

    @rule(name=NAMES, rows=ROWS, as_rows=st.booleans())
    def upload(self, name, rows, as_rows):
        files = [(f"{name}.txt", row["text"]) for row in rows]
        files = [(f"{name}.jsonl", self.written("upload", rows).read_text())] if as_rows else files
        sent = self.client.post("/api/documents", files=[("file", file) for file in files], data={"collection": "web"})
        assert sent.status_code == 200
        self.given |= {("web", row["text"]) for row in rows}

    @precondition(lambda self: self.stored())
    @rule(pick=PICKS, date=DATES.filter(bool))
    def correct_a_date(self, pick, date):
        each, text = (stored := self.stored())[pick % len(stored)]
        row = {"id": each.id, "id_scope": each.id_scope, "text": text, "published": date}
        assert self.corpus.ingest([row], collection=each.collection).added == 0

    @precondition(lambda self: self.stored())
    @rule(pick=PICKS)
    def delete(self, pick):
        chosen = (stored := self.stored())[pick % len(stored)][0]
        assert self.client.delete(f"/api/documents/{chosen.number}").status_code == 200
        gone = [row for row in stored if name_of(row[0]) == name_of(chosen)]
        assert self.stored() == [row for row in stored if row not in gone]
        self.deleted |= {(each.collection, text) for each, text in gone}
        # A mark goes with either document, and so does one that has passed to a match with this document.
        shown = marks_in(self.corpus)
        self.marks = {pair: review for pair, review in self.marks.items() if is_shown(pair, review, shown)}
        assert name_of(chosen) not in {name for pair in shown for name in pair}

    @precondition(lambda self: next(self.corpus.matches(review="all"), None))
    @rule(pick=PICKS, review=st.sampled_from(["confirmed", "dismissed"]))
    def mark(self, pick, review):
        match = (found := list(self.corpus.matches(review="all")))[pick % len(found)]
        assert self.corpus.mark(match.copy.number, match.source.number, review).review == review
        self.marks = marks_in(self.corpus)

    @rule(collection=st.sampled_from(["ours", "mon"]))
    def watch_or_stop(self, collection):
        if collection in self.watched:
            watches.unwatch(self.corpus.database, collection)
        elif collection in self.corpus.status().collections:
            watches.watch(self.corpus.database, collection)
        self.watched = {watch.collection for watch in watches.list_watches(self.corpus.database)}

    @rule()
    def run(self):
        assert not self.corpus.run().errors
        self.given = self.given.union(*self.unread.values())
        self.unread, stored = {}, self.stored()
        assert self.given - self.deleted <= {(each.collection, text) for each, text in stored} <= self.given
        shown = marks_in(self.corpus)
        assert all(is_shown(pair, review, shown) for pair, review in self.marks.items())
        self.marks = shown
        with Corpus.open("sqlite:///:memory:") as fresh:
            fresh.ingest(
                Document(
                    s.id,
                    text,
                    s.collection,
                    published=s.published,
                    id_scope=s.id_scope,
                    first_seen=to_iso(s.first_seen),
                )
                for s, text in stored
            )
            for collection in self.watched & fresh.status().collections.keys():
                watches.watch(fresh.database, collection)
            fresh.run()
            assert matches_in(self.corpus, [each.number for each, _ in stored]) == matches_in(
                fresh, range(1, len(stored) + 1)
            )


def name_of(document):
    return document.collection, document.id_scope, str(document.id)


def marks_in(corpus):
    found = corpus.matches(review="all")
    return {(name_of(m.copy), name_of(m.source)): m.review for m in found if m.review != "unreviewed"}


def is_shown(pair, review, shown):
    """On the same two documents, either way round; or on the same copy, with the new source of its passages."""
    return shown.get(pair[::-1]) == review or any(copy == pair[0] and shown[copy, at] == review for copy, at in shown)


def matches_in(corpus, numbers):
    """By the documents' places in the store, less those that are kept only for a mark."""
    places = {number: place for place, number in enumerate(numbers)}
    with corpus.database.reading():
        rows = table.get_rows(corpus.database, list(places))
    return {(places[r.copy], places[r.source]): (r.is_disputed, r.passages) for r in rows if not r.is_superseded}


def test_every_text_is_stored_every_mark_is_in_sight_and_the_matches_are_a_new_stores(url):
    examples = int(os.environ.get("HISTORIES", 8))
    run_state_machine_as_test(
        lambda: History(url), settings=settings(max_examples=examples, stateful_step_count=30, phases=[Phase.generate])
    )
