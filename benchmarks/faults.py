"""Kill jobs, fill their disk, restart their servers, and run four writers at once. Exits with 1 if a promise breaks.

    python -m benchmarks.faults [kills] [disks] [caches] [restarts] [engine] [writers] [--kills 200] [--seed 1]

It starts servers of its own. `disks` and `caches` mount a tmpfs, so they need root.
The trials are those of tests/faults.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from tests.faults.trials import bench_in

SCRIPTS = Path(__file__).parents[1] / "scripts"
KILLED = ("ingest", "merge", "dedup", "group", "crawl", "migration", "daily")
STARVED = ("ingest", "merge", "dedup", "parquet", "csv", "group", "crawl", "migration", "daily", "report")
RESTARTED = ("ingest", "merge", "group", "crawl", "migration", "daily")
Trials = Iterator[tuple[str, Any, Callable[[], Any]]]


class Service:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder / name

    def __enter__(self) -> "Service":
        self.url = self.script("start", "--keep").strip().partition("=")[2]
        return self

    def __exit__(self, *_: object) -> None:
        self.script("stop")

    def script(self, *arguments: str) -> str:
        environment = os.environ | {f"SIMLIB_{self.name.upper()}_DIR": str(self.folder)}
        done = subprocess.run([SCRIPTS / self.name, *arguments], env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def restart(self, crash: bool, resume_while_down: bool, child: Any) -> None:
        if crash:
            pid, number = (
                ("pid", signal.SIGKILL) if self.name == "opensearch" else ("data/postmaster.pid", signal.SIGQUIT)
            )
            os.kill(process := int((self.folder / pid).read_text().split()[0]), number)
            subprocess.run(["timeout", "5", "tail", f"--pid={process}", "-s", "0.05", "-f", os.devnull])
        self.script("stop", "--keep")
        if resume_while_down:
            child.resume()
        self.script("start", "--keep")
        if not resume_while_down:
            child.resume()


@contextmanager
def tmpfs(folder: Path) -> Iterator[Path]:
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m,mode=1777", "tmpfs", disk], check=True)
    try:
        yield disk
    finally:
        subprocess.run(["umount", disk], check=True)


@contextmanager
def filled(disk: Path, room: int, afterwards: Callable[[], object] = lambda: None) -> Iterator[Callable[[], None]]:
    with (disk / "filler").open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - room)
    try:
        yield lambda: None
    finally:
        (disk / "filler").unlink()
        afterwards()


def kills(folder: Path, options: argparse.Namespace) -> Trials:
    with Service("postgresql", folder) as server:
        for url in (None, server.url):
            with bench_in(folder, options.seed, url) as bench:
                for name in islice(cycle(KILLED), options.kills // 2):
                    yield name, bench, partial(bench.kill, name)


def disks(folder: Path, options: argparse.Namespace) -> Trials:
    with tmpfs(folder) as disk:
        with bench_in(folder, options.seed, disk=disk) as bench:
            for name in STARVED * options.rounds:
                yield name, bench, partial(bench.starve, name, filled(disk, int(2 ** bench.chance.uniform(12, 21))))
        with Service("postgresql", disk) as server, bench_in(folder, options.seed, server.url) as bench:
            for name in RESTARTED:  # A full disk under its write-ahead log stops the server.
                shortage = filled(
                    disk, int(2 ** bench.chance.uniform(12, 19)), partial(server.script, "start", "--keep")
                )
                yield name, bench, partial(bench.starve, name, shortage)


def caches(folder: Path, options: argparse.Namespace) -> Trials:
    """In new processes, since a forked one has its tables and kernels already. They must do without the cache."""

    def without_room(variable: str, *arguments: object) -> None:
        environment = os.environ | {variable: str(disk / variable), "SIMLIB_DATABASE_URL": f"sqlite:///{folder}/c.db"}
        with filled(disk, 8192):
            done = subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b""), done.stderr
        assert not list(disk.rglob("*.unfinished"))
        bench.tally["full_caches"] += 1

    kernel = "import numpy, simlib.jit; simlib.jit.argsort(numpy.arange(3))"
    with tmpfs(folder) as disk, bench_in(folder, options.seed) as bench:
        yield "tables", bench, partial(without_room, "XDG_CACHE_HOME", "-m", "simlib", "ingest", folder / "a.jsonl")
        yield "kernels", bench, partial(without_room, "NUMBA_CACHE_DIR", "-c", kernel)


def restarts(folder: Path, options: argparse.Namespace) -> Trials:
    with Service("postgresql", folder) as server, bench_in(folder, options.seed, server.url) as bench:
        for name in RESTARTED * options.rounds:
            outage = partial(server.restart, bench.chance.random() < 0.5, bench.chance.random() < 0.5)
            yield name, bench, partial(bench.interrupt, name, outage)


def engine(folder: Path, options: argparse.Namespace) -> Trials:
    with Service("opensearch", folder) as server, bench_in(folder, options.seed, engine=server.url) as bench:
        for turn in range(options.rounds):
            yield "publish", bench, partial(bench.interrupt, "publish", partial(server.restart, turn != 1, turn == 0))
            yield "publish", bench, partial(bench.kill, "publish")


def writers(folder: Path, options: argparse.Namespace) -> Trials:
    with Service("postgresql", folder) as server:
        for url in (None, server.url):
            with bench_in(folder, options.seed, url) as bench:
                yield from [("four writers", bench, bench.crowd)] * options.rounds


def main() -> None:
    parts = {part.__name__: part for part in (kills, disks, caches, restarts, engine, writers)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), help="(default: all)")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3, help="of each other trial")
    parser.add_argument("--seed", type=int, default=1)
    options, broken = parser.parse_args(), 0
    for part in options.parts:
        tally, messages = Counter[str](), set()
        with tempfile.TemporaryDirectory() as folder:
            Path(folder).chmod(0o755)  # for the servers' own account
            for name, bench, trial in parts[part](Path(folder), options):
                try:
                    outcome = trial()
                except Exception:
                    tally["broken"] += 1
                    print(f"{part}, {name}, {'PostgreSQL' if bench.server else 'SQLite'}:", file=sys.stderr)
                    traceback.print_exc(-2)
                else:
                    messages |= {f"{name}: {outcome.errors.strip()}"} if outcome and outcome.status else set()
                tally += bench.tally
                bench.tally.clear()
        print(*sorted(messages), sep="\n", file=sys.stderr)
        print(json.dumps({"part": part, "broken": 0, **tally}), flush=True)
        broken += tally["broken"]
    sys.exit(broken > 0)


if __name__ == "__main__":
    main()
