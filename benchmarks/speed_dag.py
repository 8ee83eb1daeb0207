#!/usr/bin/env python3
"""Time the daily DAG beside `simlib run`, by the wall clock, each from an empty corpus on one platform's servers.

The first day brings the file to a drop folder, less its last --next-day documents. The second brings those, and the
third none. The DAG is timed from the trigger to the end of the run, with Airflow's default settings.
"""

import argparse
import json
import time
from pathlib import Path

from harness import read_rows, write_rows
from local_platform import started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--next-day", type=int, default=200, metavar="N")
    options = parser.parse_args()
    rows = read_rows(options.corpus)
    with started() as platform:
        (folder := platform.folder / "inbox/news").mkdir()
        platform.shell("createdb", "command")
        server = platform.shell("printenv", "SIMLIB_DATABASE_URL").rpartition("/")[0]
        ways = {
            "command": ["env", f"SIMLIB_DATABASE_URL={server}/command", "simlib"],
            "dag": ["simlib"],
        }
        for simlib in ways.values():
            platform.shell(*simlib, "sources", "add", "news", folder)
        for day, new in enumerate([rows[: -options.next_day], rows[-options.next_day :], []], 1):
            if new:
                write_rows(folder / f"{day}.jsonl", new)
            began = time.perf_counter()
            platform.shell(*ways["command"], "run")
            between = time.perf_counter()
            if (run := platform.trigger("simlib_daily")).wait(3600) != "success":
                raise SystemExit(run.log())
            command, dag = between - began, time.perf_counter() - between
            figures = {"command_s": command, "dag_s": dag, "allowed_s": 1.5 * command + 60}
            matches = {f"{way}_matches": platform.shell(*c, "matches", "--json").count("\n") for way, c in ways.items()}
            rounded = {name: round(value, 1) for name, value in figures.items()}
            print(json.dumps({"day": day, "documents": len(new)} | rounded | matches), flush=True)


if __name__ == "__main__":
    main()
