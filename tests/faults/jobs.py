"""The jobs that faults befall, on made-up texts, and what a corpus answers afterwards."""

import json
import random
from datetime import date, timedelta
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tests.samples import han, prose
from tests.sites import page

FILES, PER_FILE, PAGES = "abc", 40, 24
FOOTER = prose("footer", 14)  # so many hold it that its keys are hot, and overflow


class Job(NamedTuple):
    commands: list
    before: list = ()
    """What the store has been through."""
    migrations: int | None = None
    """Of the schema that it starts with."""


def rows_of(name):
    """Originals, near-duplicates, and texts that borrow from those of any file. No two share a date."""
    rows = []
    for at in range(PER_FILE):
        chance, (own, other) = random.Random(f"{name} {at}"), (han, prose) if at % 3 == 0 else (prose, han)
        borrowed = _core(chance.choice(FILES), chance.randrange(0, PER_FILE, 4))
        text = [_core(name, at), borrowed + " " + own(name + str(at), 2), other(name + str(at)) + "\n\n" + borrowed]
        day = date(2020, 1, 1) + timedelta(at * 26 + ord(name) % 26)
        rows.append({"id": f"{name}{at}", "text": f"{text[at % 4 % 3]}\n\n{FOOTER}", "published": str(day)})
    return rows


def _core(name, at):
    return (han if at % 3 == 0 else prose)(f"core {name} {at}", 90)


def write_inputs(folder):
    for name in (*FILES, "x"):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows_of(name)))


def routes():
    def article(at, row):
        links = [f"/{each}" for each in (2 * at + 1, 2 * at + 2, at // 2) if each < PAGES]
        dated = f'<meta property="article:published_time" content="{row["published"]}">'
        return page(row["text"], links, f"Story {at}", dated)

    return {f"/{at}": article(at, row) for at, row in enumerate(rows_of("a")[:PAGES])}


def ingesting(inputs, names):
    return [["ingest", inputs / f"{name}.jsonl", "--collection", name] for name in names]


def jobs_on(inputs, out, site):
    files, stocked = [inputs / f"{name}.jsonl" for name in FILES], ingesting(inputs, FILES)
    return {
        "ingest": Job(stocked),
        "merge": Job([["upkeep"]], stocked),
        "dedup": Job([["dedup", *files, "--out", out]]),
        "parquet": Job([["dedup", *files, "--out", out, "--format", "parquet"]]),
        "csv": Job([["dedup", *files, "--out", out, "--format", "csv"]]),
        "group": Job([["dedup", "--json"]], stocked),
        "crawl": Job([["crawl", f"{site.url}/0", "--delay", "0"]]),
        "migration": Job([["status"]], stocked, migrations=1),
        "daily": Job([["run"]], stocked),
        "report": Job([["check", files[0], "--html", out / "report.html"]], stocked),
        "publish": Job([["publish"]], [*stocked, ["run"]]),
    }


def answers_of(corpus):
    """Less what goes by the order and time of arrival, which differ from run to run."""
    assert not corpus.run().errors
    drafts = [{"id": row["id"], "text": row["text"]} for row in rows_of("x")[:8]]
    answers = {
        "export": list(corpus.export()),
        "checks": list(map(_with_first_holder, corpus.check_all(drafts, search_engine=False))),
        "matches": list(corpus.matches()),
        "groups": [[member.id for member in group.members] for group in corpus.groups()],
    }
    if corpus.elasticsearch_url:
        answers["search"] = [corpus.search(FOOTER.split()[0]).total]
    return {name: sorted(map(json.dumps, timeless(msgspec.to_builtins(found)))) for name, found in answers.items()}


def _with_first_holder(report):
    """Which of the footer's many later holders a check lists depends on how the index has been merged."""
    later = [source for source in report.sources if all(passage.boilerplate for passage in source.passages)][1:]
    return replace(report, sources=[source for source in report.sources if source not in later])


def timeless(value, left_out=("number", "first_seen", "found", "order_uncertain")):
    if isinstance(value, dict):
        return {name: timeless(each, left_out) for name, each in value.items() if name not in left_out}
    return [timeless(each, left_out) for each in value] if isinstance(value, list | tuple) else value
