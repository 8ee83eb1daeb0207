#!/usr/bin/env python3
"""Time every feature through each interface that has it, beside its peer, in seconds by the wall clock.

The inputs are made anew from the labelled corpora and --seed. Small is 100 documents, one draft and 5 pages; large is
10,000 documents, 200 drafts and 300 pages. The command line and the peers are timed with their start-up; Python and
REST in a process that has done the job once; a DAG from its trigger to its end, on PostgreSQL and the search engine.
"""

import argparse
import json
import os
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path

import requests
from breadth_inputs import Inputs, inputs_of, recombiners
from harness import read_rows, run
from local_platform import Platform, started
from score_crawl import serve
from speed_serve import BEARER, serving

import simlib

SIZES = {"warm-up": (100, 1, 5), "small": (100, 1, 5), "large": (10_000, 200, 300)}
PEERS = Path(__file__).parent / "peers"
QUERY = "government"

Jobs = Iterator[tuple[str, Callable[[], object]]]


def command_line(given: Inputs, site: str) -> Jobs:
    for feature, *arguments in (
        ("ingest", "ingest", given.corpus),
        ("check", "check", given.drafts, "--json"),
        ("check to HTML", "check", given.drafts, "--html", given.folder / "report.html"),
        ("compare", "compare", given.a, given.b, "--json"),
        ("compare a set", "compare", given.corpus, "--json"),
        ("dedup", "dedup", given.corpus, "--out", given.folder / "kept"),
        ("groups", "dedup", "--json"),
        ("related", "related", given.drafts, "--json"),
        ("match", "run"),
        ("export", "export"),
        ("train", "classify", "train", given.corpus),
        ("predict", "classify", "predict", given.drafts, "--json"),
        ("extract article", "extract", "article", *given.page_files, "--json"),
        ("extract records", "extract", "records", *given.page_files, "--json"),
        ("ingest pages", "ingest", given.folder / "pages"),
        ("ingest Word files", "ingest", given.word_files),
        ("crawl", "crawl", site, "--delay", 0),
        ("delete", "delete", "--collection", given.corpus),
    ):
        yield feature, lambda arguments=arguments: run("simlib", *arguments, home=given.folder / "command")


def python(given: Inputs, site: str) -> Jobs:
    models: list[simlib.Classifier] = []
    with simlib.Corpus.open(f"sqlite:///{given.folder}/python.db") as corpus:
        yield "ingest", lambda: corpus.ingest(given.corpus)
        yield "check", lambda: list(corpus.check_all(given.drafts))
        yield "check to HTML", lambda: simlib.to_html(list(corpus.check_all(given.drafts, source_texts=True)))
        yield "compare", lambda: simlib.compare(given.a, given.b)
        yield "compare a set", lambda: simlib.compare_all(given.corpus)
        yield "dedup", lambda: simlib.dedup(given.corpus)
        yield "groups", lambda: list(corpus.groups())
        yield "related", lambda: list(corpus.related_all(given.drafts))
        yield "match", corpus.run
        yield "export", lambda: list(corpus.export())
        yield "train", lambda: models.append(simlib.Classifier.train(given.corpus))
        yield "predict", lambda: list(models[0].predict(given.drafts))
        yield "extract records", lambda: list(map(simlib.extract_records, given.pages.values()))
        yield "ingest pages", lambda: corpus.ingest(given.folder / "pages")
        yield "ingest Word files", lambda: corpus.ingest(given.word_files)
        yield "crawl", lambda: corpus.crawl(site, delay=0, allow_private=True)
        yield "delete", lambda: corpus.delete(collection=str(given.corpus))


def rest(given: Inputs, server: str) -> Jobs:
    def call(method: str, path: str, *files: Path, **more: object) -> None:
        uploads = [("file", (file.name, file.read_bytes())) for file in files]
        requests.request(method, f"{server}/api/{path}", files=uploads, headers=BEARER, **more).raise_for_status()

    yield "ingest", lambda: call("POST", "documents", given.corpus)
    yield "check", lambda: call("POST", "batch", given.drafts)
    yield "groups", lambda: call("GET", "groups")
    yield "related", lambda: [call("POST", "related", json={"text": row["text"]}) for row in read_rows(given.drafts)]
    yield "search", lambda: call("GET", "search", params={"q": QUERY})
    yield "match", lambda: call("POST", "matches")
    yield "ingest pages", lambda: call("POST", "documents", *given.page_files)
    yield "ingest Word files", lambda: call("POST", "documents", *given.word_files.iterdir())
    yield "delete", lambda: call("DELETE", "collection", params={"name": given.corpus.name})


def dags(given: Inputs, platform: Platform) -> Jobs:
    def succeed(dag: str, **form: object) -> None:
        if (done := platform.trigger(dag, **form)).wait(3600) != "success":
            raise SystemExit(done.log())

    name, inbox = given.folder.name, platform.folder / "inbox"
    (inbox / name).mkdir()
    shutil.copy(given.corpus, inbox / name)
    shutil.copy(given.drafts, inbox)
    platform.shell("simlib", "sources", "add", name, inbox / name)
    yield "match", lambda: succeed("simlib_daily")
    yield "check", lambda: succeed("simlib_check", file=given.drafts.name)
    yield "search", lambda: platform.shell("simlib", "search", QUERY)
    yield "train", lambda: succeed("simlib_train", examples=name, force=True)


def peers(given: Inputs, site: str, interpreter: str) -> Jobs:
    (home := given.folder / "peers").mkdir()
    for feature, script, *arguments in (
        ("ingest", "phrase_search.py", "ingest", given.corpus),
        ("check", "phrase_search.py", "check", given.drafts, "--json"),
        ("dedup", "minhash_dedup.py rensa", "dedup", given.corpus, "--threshold", 0.8, "--out", home / "kept"),
        ("train", "sklearn_classify.py svm", "classify", "train", given.corpus),
        ("predict", "sklearn_classify.py svm", "classify", "predict", given.drafts),
        ("extract article", "trafilatura_article.py", *given.page_files),
        ("extract records", "harvest_records.py", *given.page_files),
        ("crawl", "scrapy_crawl.py", "crawl", site, "--delay", 0),
    ):
        command = f"{interpreter} {PEERS}/{script}"
        yield feature, lambda command=command, arguments=arguments: run(command, *arguments, home=home)


def timed(ways: dict[str, Jobs]) -> dict[str, dict[str, float]]:
    seconds: dict[str, dict[str, float]] = defaultdict(dict)
    for way, jobs in ways.items():
        for feature, job in jobs:
            start = time.perf_counter()
            job()
            seconds[feature][way] = round(time.perf_counter() - start, 3)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="with labels")
    parser.add_argument("--peers", metavar="PYTHON", help="an interpreter that has what the scripts in peers/ import")
    parser.add_argument("--no-dags", action="store_true", help="don't start scripts/platform")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    sources = recombiners([row for path in options.corpora for row in read_rows(path)], options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SIMLIB_HOME"] = f"{scratch}/home"
        inputs = {size: inputs_of(sources, Path(scratch, size), *counts) for size, counts in SIZES.items()}
        figures = {}
        with serving("simlib", Path(scratch, "served")) as server:
            for size, given in inputs.items():
                site = f"http://127.0.0.1:{serve(given.pages, []).server_port}/0"
                ways = {
                    "command": command_line(given, site),
                    "python": python(given, site),
                    "rest": rest(given, server),
                }
                with_peers = options.peers and size != "warm-up"
                figures[size] = timed(ways | ({"peer": peers(given, site, options.peers)} if with_peers else {}))
        with nullcontext() if options.no_dags else started() as platform:  # Last, as its servers are never idle.
            for size in ("small", "large"):
                for feature, seconds in timed({"dag": dags(inputs[size], platform)} if platform else {}).items():
                    figures[size][feature] |= seconds
                for feature, seconds in figures[size].items():
                    print(json.dumps({"size": size, "feature": feature} | seconds), flush=True)


if __name__ == "__main__":
    main()
