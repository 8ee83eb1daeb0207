#!/usr/bin/env python3
"""Time `simlib serve` over zh_sogou: one check beside the Python call, then 32 clients, then those during an ingest.

Half of the drafts are stored articles with a tenth of their tokens edited, and half are articles that the corpus lacks.
The clients share the machine with the server. Times are wall times.
"""

import argparse
import asyncio
import json
import os
import random
import re
import secrets
import shlex
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import cycle
from pathlib import Path

import aiohttp
import numpy as np
from harness import Row, edited, read_rows, run, write_rows
from speed_check import on_postgresql

import simlib

CLIENTS, DRAFTS, SECONDS = 32, 300, 8
TOKEN = secrets.token_hex()
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@contextmanager
def serving(command: str, home: Path) -> Iterator[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SIMLIB_")}
    environment |= {"SIMLIB_HOME": str(home), "SIMLIB_TOKEN": TOKEN}
    words = [*shlex.split(command), "serve", "--port", "0"]
    with subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line)))
        finally:
            server.terminate()


async def timed_check(session: aiohttp.ClientSession, text: str) -> float | None:
    """Milliseconds; None if it failed."""
    start = time.perf_counter()
    try:
        async with session.post("/api/check", json={"text": text}) as answer:
            await answer.read()
    except aiohttp.ClientError:
        return None
    return (time.perf_counter() - start) * 1000 if answer.ok else None


async def one_at_a_time(session: aiohttp.ClientSession, corpus: simlib.Corpus, drafts: list[str]) -> Row:
    """By turns, so that both meet the same load on the machine."""
    called, served = [], []
    for text in drafts:
        start = time.perf_counter()
        corpus.check(text)
        called.append((time.perf_counter() - start) * 1000)
        served.append(await timed_check(session, text))
    return {"python_ms": np.mean(called), "served_ms": np.mean(served), "allowed_ms": 1.5 * np.mean(called) + 5}


async def under_load(session: aiohttp.ClientSession, drafts: list[str], until: Awaitable[object]) -> Row:
    ending, texts, times, start = asyncio.ensure_future(until), cycle(drafts), [], time.perf_counter()

    async def client() -> None:
        while not ending.done():
            times.append(await timed_check(session, next(texts)))

    await asyncio.gather(ending, *(client() for _ in range(CLIENTS)))
    seconds, (median, slow) = time.perf_counter() - start, np.percentile(list(filter(None, times)), [50, 99])
    return {
        "seconds": seconds,
        "per_s": len(times) / seconds,
        "p50_ms": median,
        "p99_ms": slow,
        "failed": times.count(None),
    }


async def upload(session: aiohttp.ClientSession, path: Path) -> None:
    with path.open("rb") as file:
        async with session.post("/api/documents", data={"file": file}, raise_for_status=True) as answer:
            assert (await answer.json())["added"]


async def measure(url: str, corpus: simlib.Corpus, drafts: list[str], more: Path) -> dict[str, Row]:
    async with aiohttp.ClientSession(url, headers=BEARER, timeout=aiohttp.ClientTimeout()) as session:
        await one_at_a_time(session, corpus, drafts)
        return {
            "one_check": await one_at_a_time(session, corpus, drafts),
            "32_clients": await under_load(session, drafts, asyncio.sleep(SECONDS)),
            "32_clients_and_an_ingest": await under_load(session, drafts, upload(session, more)),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with zh_sogou.jsonl.xz and en_20news.jsonl.xz")
    parser.add_argument("--postgresql", metavar="URL", help="a server on which to make a scratch schema")
    options, chance = parser.parse_args(), random.Random(0)
    rows = read_rows(options.data / "zh_sogou.jsonl.xz")
    chance.shuffle(rows)
    drafts = [row["text"] for row in rows[: DRAFTS // 2]] + [
        edited(r["text"], 0.1, chance) for r in rows[-DRAFTS // 2 :]
    ]
    drafts = [text for text in chance.sample(drafts, DRAFTS) if text.strip()]
    store = on_postgresql(options.postgresql) if options.postgresql else nullcontext()
    with tempfile.TemporaryDirectory() as name, store as postgresql:
        folder = Path(name)
        database = postgresql or f"sqlite:///{folder}/corpus.db"
        command = f"env SIMLIB_DATABASE_URL={database} simlib"
        run(command, "ingest", write_rows(folder / "corpus.jsonl", rows[DRAFTS // 2 :]), home=folder)
        more = write_rows(folder / "more.jsonl", read_rows(options.data / "en_20news.jsonl.xz"))
        with serving(command, folder) as url, simlib.Corpus.open(database) as corpus:
            for step, figures in asyncio.run(measure(url, corpus, drafts, more)).items():
                print(json.dumps({"step": step} | {key: round(float(value), 2) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
