"""Write a small store of each kind with this simlib, for every later one to open. Run it once for each release:

    eval "$(scripts/postgresql start)"; eval "$(scripts/opensearch start)"
    python -m tests.upgrades.keep_store 0.1.0

It needs the sentence model too. Never change or remove a store that a release has kept.
"""

import json
import lzma
import os
import shutil
import sys
import tempfile
import uuid
from contextlib import chdir
from pathlib import Path

import msgspec

from simlib import Corpus
from simlib.check.options import CheckOptions
from simlib.search.client import SearchClient
from simlib.web import checks
from simlib.web.inputs import RequestInput
from tests.faults.children import command
from tests.faults.jobs import routes, rows_of
from tests.samples import EN, ZH, about, examples
from tests.search.engines import Engine
from tests.sites import Reply, Site
from tests.upgrades.answers import computed_answers, stored_answers
from tests.upgrades.dumps import dumped, raw, schema_in

STORES = Path(__file__).parent / "stores"


def run(*arguments):
    status, errors = command(arguments)
    assert status in (0, 3), errors


def saved(name, rows):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def fill(corpus, site):
    """Return the name of the kept report."""
    rows = [
        row | {"url": f"https://{'early' if at < 24 else 'late'}.example/{at}"} for at, row in enumerate(rows_of("a"))
    ]
    corpus.ingest(rows[:32], collection="ours")
    corpus.ingest((row | {"url": "https://early.example/"} for row in rows_of("b")[32:]), collection="theirs")
    corpus.ingest(({"id": at, "text": about("fish", at), "label": "鱼"} for at in range(3)), collection="ours")
    corpus.ingest([{"id": 0, "text": ZH, "title": "图书馆", "author": "王"}], collection="ours")
    run("classify", "train", saved("examples.jsonl", examples(fish="fish", fowl="fowl")))
    Path("words.txt").write_text("安静书房\n")
    corpus.related(ZH, dictionary="words.txt")
    run("sources", "add", "inbox", Path(saved("inbox/rows.jsonl", [{"id": "dropped", "text": ZH + EN}])).parent)
    run(
        "sources",
        "add",
        "site",
        f"{site.url}/0",
        "--delay",
        0,
        "--max-pages",
        6,
        "--allow-private",
        "--collection",
        "site",
    )
    run("watch", "add", "ours")
    run("run")
    run("sources", "remove", "inbox")
    first, second = list(corpus.matches())[:2]
    corpus.mark(first.copy.number, first.source.number, "confirmed")
    corpus.mark(second.copy.number, second.source.number, "dismissed")
    received = RequestInput(rows[4]["text"].partition("\n")[0])
    report = checks.check(corpus, received, CheckOptions(), keep=True, single=True)
    run("crawl", f"{site.url}/3", "--focus", "examples.jsonl", "--hand-out")
    embed_one(corpus)
    return report.name


def embed_one(corpus):
    """The others stay pending: their vectors would be most of the store."""
    from simlib.semantic import activation
    from simlib.semantic.embedding_index import EmbeddingIndex

    activation.enable(corpus.database, None, lambda *_: None, wait=False)
    EmbeddingIndex(corpus.database, activation.load_scheme(corpus.database)).catch_up(lambda *_: None, range(44, 45))


def keep(url, folder, kind):
    with (
        Site(routes() | {"/2": Reply(status=403)}) as site,
        SearchClient("Elasticsearch", os.environ["SIMLIB_TEST_ELASTICSEARCH"]) as server,
        Engine(server, f"kept-{kind}") as engine,
    ):
        os.environ.update(SIMLIB_HOME=str(Path.cwd()), SIMLIB_DATABASE_URL=url, SIMLIB_ELASTICSEARCH_URL=engine.url)
        with Corpus.open() as corpus:
            report = fill(corpus, site)
    with Corpus.open(url) as corpus:  # With no engine, so that these wait in the outbox.
        corpus.delete("a30")
        corpus.ingest([{"id": "late", "text": EN}], collection="theirs")
        answers = {"report": report, "stored": stored_answers(corpus, report)}
    tables = dumped(url)
    assert not (empty := [name for name, (_, rows) in tables.items() if not rows]), f"put something in {empty}"
    if kind == "sqlite":
        with raw(url) as cursor:
            cursor.execute("VACUUM INTO 'whole.db'")  # Free pages would keep the drop folder's path.
    content = Path("whole.db").read_bytes() if kind == "sqlite" else msgspec.msgpack.encode(tables)
    with Corpus.open(url) as corpus:
        answers["computed"] = computed_answers(corpus, report)
    assert all(answers["computed"].values()) and all(answers["stored"].values()), answers["computed"]
    files = {"store": content, "answers.json": json.dumps(answers).encode()}
    for name, data in (files | {"classifier.model": Path("classifier.model").read_bytes()}).items():
        assert not any(os.fsencode(path) in data for path in (Path.cwd(), Path.home(), STORES.parents[2]))
        (folder / f"{kind}.{name}.xz").write_bytes(lzma.compress(data))


def main(release):
    if (STORES / release).exists():
        sys.exit(f"{STORES / release} exists; a kept store is never written again")
    with (
        tempfile.TemporaryDirectory() as folder,
        schema_in(os.environ["SIMLIB_TEST_POSTGRESQL"], f"kept_{uuid.uuid4().hex}") as postgresql,
    ):
        for kind in ("sqlite", "postgresql"):
            with tempfile.TemporaryDirectory() as home, chdir(home):
                keep(f"sqlite:///{home}/corpus.db" if kind == "sqlite" else postgresql, Path(folder), kind)
        shutil.copytree(folder, STORES / release)
    (STORES / release).chmod(0o755)


if __name__ == "__main__":
    main(*sys.argv[1:])
