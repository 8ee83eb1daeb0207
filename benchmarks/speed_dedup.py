#!/usr/bin/env python3
"""Time `dedup` on a corpus grown to each size, on one core and on all. Linux only, for `taskset`."""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

from grow import grow
from harness import run

COMMANDS = {"one": "taskset -c 0 simlib", "all": "simlib"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--mb", type=float, nargs="+", default=[1000])
    parser.add_argument("--method", default="jaccard")
    parser.add_argument("--cores", choices=COMMANDS, nargs="+", default=list(COMMANDS))
    options = parser.parse_args()
    for megabytes in options.mb:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            source = grow(options.corpus, folder / "corpus.jsonl", megabytes)
            for cores in options.cores:
                os.sync()  # so that no run pays for writing out another's files
                out = folder / "out"
                done = run(COMMANDS[cores], "dedup", source, "--method", options.method, "--out", out, home=folder)
                shutil.rmtree(out)
                figures = {"mb_per_cpu_s": megabytes / done.cpu_s, "mb_per_wall_s": megabytes / done.wall_s}
                rounded = {name: round(value) for name, value in (figures | {"peak_mb": done.peak_mb}).items()}
                print(json.dumps({"mb": megabytes, "cores": cores} | rounded), flush=True)


if __name__ == "__main__":
    main()
