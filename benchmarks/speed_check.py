#!/usr/bin/env python3
"""Time `ingest` and `check` beside the phrase-search peer, in one run. Start-up counts.

The corpus is grown to --mb. The checks are 420 planted passages amid random words, 420 real documents that the corpus
lacks, and one of those alone. With --postgresql, the server's share of the work shows in the wall time only.
"""

import argparse
import json
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import psycopg2
from grow import grow
from harness import Row, read_rows, run, write_rows
from score_reuse import plant

PEER = f"{sys.executable} {Path(__file__).parent / 'peers/phrase_search.py'}"
QUERIES = 420


@contextmanager
def on_postgresql(server: str) -> Iterator[str]:
    schema = f"benchmark_{uuid.uuid4().hex}"
    with closing(psycopg2.connect(server)) as connection:
        connection.autocommit = True
        connection.cursor().execute(f"CREATE SCHEMA {schema}")
        try:
            yield f"{server}?options=-csearch_path%3D{schema}"
        finally:
            connection.cursor().execute(f"DROP SCHEMA {schema} CASCADE")


def measure(command: str, corpus: Path, queries: dict[str, Path], home: Path) -> Row:
    ingested, size = run(command, "ingest", corpus, home=home), corpus.stat().st_size
    figures = {
        "ingest_mb_per_cpu_s": size / 1e6 / ingested.cpu_s,
        "ingest_wall_s": ingested.wall_s,
        "ingest_peak_mb": ingested.peak_mb,
        "store_per_input": sum(path.stat().st_size for path in home.rglob("*")) / size,
    }
    for name, path in queries.items():
        checked = run(command, "check", path, "--json", home=home)
        figures |= {f"{name}_per_cpu_s": len(checked.rows()) / checked.cpu_s, f"{name}_wall_s": checked.wall_s}
    return {name: round(value, 2) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--mb", type=float, default=100)
    parser.add_argument("--postgresql", metavar="URL")
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    rows = read_rows(options.corpus)
    step = len(rows) // QUERIES
    real, stored = rows[::step][:QUERIES], [row for at, row in enumerate(rows) if at % step]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        corpus = grow(write_rows(folder / "seed.jsonl", stored), folder / "corpus.jsonl", options.mb)
        kinds = {"planted": plant(stored, 0), "real": real, "one": real[:1]}
        queries = {name: write_rows(folder / f"{name}.jsonl", chosen) for name, chosen in kinds.items()}
        with on_postgresql(options.postgresql) if options.postgresql else nullcontext() as postgresql:
            on_server = postgresql and f"env SIMLIB_DATABASE_URL={postgresql} simlib"
            commands = {"sqlite": "simlib", "postgresql": on_server, "peer": None if options.no_peer else PEER}
            for name, command in commands.items():
                if command:
                    print(json.dumps({"tool": name} | measure(command, corpus, queries, folder / name)), flush=True)


if __name__ == "__main__":
    main()
