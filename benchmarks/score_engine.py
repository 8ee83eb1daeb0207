#!/usr/bin/env python3
"""What a search engine adds to `check`, and what it costs: score_reuse.py's measures, without the engine and with it.

The engine's CPU seconds are its whole process's, so give it nothing else to do. The indices are deleted afterwards.
"""

import argparse
import json
import os
import shlex
import tempfile
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import Row, Run, read_rows, run, write_rows
from score_reuse import passages, plant, score_labelled, score_planted


def ask(engine: str, method: str, path: str) -> Any:
    connection = HTTPConnection(urlsplit(engine).netloc)
    connection.request(method, path)
    return json.load(connection.getresponse())


def engine_cpu_s(engine: str) -> float:
    nodes = ask(engine, "GET", "/_nodes/stats/process")["nodes"].values()
    return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000


def timed(engine: str, command: str, home: Path, *arguments: object) -> tuple[Run, Row]:
    before = engine_cpu_s(engine)
    done = run(f"env SIMLIB_ELASTICSEARCH_URL={shlex.quote(engine)} {command}", *arguments, home=home)
    costs = {"cpu_s": done.cpu_s, "engine_cpu_s": engine_cpu_s(engine) - before, "wall_s": done.wall_s}
    return done, {name: round(seconds, 1) for name, seconds in costs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["labelled", "planted"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--engine", default=os.environ.get("SIMLIB_TEST_ELASTICSEARCH"), help="http://HOST:PORT")
    parser.add_argument("--command", default="simlib")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not options.engine:
        parser.error('name an --engine, or start one with eval "$(scripts/opensearch start)"')
    if options.mode == "planted":
        sources = read_rows(options.data)
        queries, score = plant(sources, options.seed), score_planted
    else:
        sources, queries = (read_rows(Path(f"{options.data}_{part}.jsonl.xz")) for part in ("sources", "queries"))
        score = score_labelled

    engine = options.engine
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        corpus, drafts = write_rows(home / "sources.jsonl", sources), write_rows(home / "queries.jsonl", queries)
        run(options.command, "ingest", corpus, home=home)
        published, costs = timed(engine, options.command, home, "publish", "--json")
        indices = ",".join(ask(engine, "GET", f"/{','.join(published.rows()[0]['indices'].values())}/_alias"))
        try:
            stored = ask(engine, "GET", f"/{indices}/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]
            sizes = {"input_mb": round(corpus.stat().st_size / 1e6, 1), "index_mb": round(stored / 1e6, 1)}
            print(json.dumps({"run": "publish", "documents": len(sources)} | sizes | costs), flush=True)
            for name, flags in (("fingerprints", ["--no-search-engine"]), ("with the engine", [])):
                checked, costs = timed(engine, options.command, home, "check", drafts, "--json", *flags)
                reports = {report["id"]: report for report in checked.rows()}
                if any(method["status"] != "used" for report in reports.values() for method in report["methods"]):
                    raise SystemExit("the engine was not used in full")
                counts = {"checked": len(queries), "passages": sum(len(passages(each)) for each in reports.values())}
                measures = {key: value for key, value in score(queries, reports).items() if value not in (None, {})}
                print(json.dumps({"run": name} | counts | measures | costs), flush=True)
        finally:
            ask(engine, "DELETE", f"/{indices}")


if __name__ == "__main__":
    main()
