#!/usr/bin/env python3
"""Time whole-site crawls on loopback, in pages per CPU-second of the crawler. Needs numpy and scipy.

With a site's file: simlib, its second run, and each --peer command (see peers/scrapy_crawl.py).
With --grow N: each order on made-up sites of N/10 and N short pages, where the frontier's cost shows most.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from harness import read_rows, run
from score_crawl import serve

from simlib.crawl.plan import STRATEGIES

LINKS, WORDS = 25, 120


def made_up(count: int) -> dict[str, str]:
    """Each page links to the next, and to others of which a few are far more popular than the rest."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(20_000)]

    def page(number: int) -> str:
        targets = [(number + 1) % count, *(int(count * chance.random() ** 3) for _ in range(LINKS - 1))]
        links = "".join(f'<a href="/{target}">more</a>' for target in targets)
        text = " ".join(chance.choices(words, k=WORDS))
        return f"<title>Page</title><nav>{links}</nav><article><p>{text}.</p></article>"

    return {f"/{number}": page(number) for number in range(count)}


def measure(name: str, command: str, pages: dict[str, str], start: str, *flags: object, runs: int = 1) -> None:
    requested: list[str] = []
    server = serve(pages, requested)
    url = f"http://127.0.0.1:{server.server_port}{start}"
    with tempfile.TemporaryDirectory() as home:
        for number in range(1, runs + 1):
            done = run(command, "crawl", url, "--max-pages", 2 * len(pages), "--delay", 0, *flags, home=Path(home))
            figures = {"cpu_s": done.cpu_s, "wall_s": done.wall_s, "pages_per_cpu_s": len(requested) / done.cpu_s}
            figures |= {"fetched": len(requested), "peak_mb": done.peak_mb}
            print(
                json.dumps({"crawler": name, "run": number} | {k: round(v, 1) for k, v in figures.items()}), flush=True
            )
            requested.clear()
    server.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, nargs="?")
    parser.add_argument("--start", default="/wp/Business.htm")
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND")
    parser.add_argument("--grow", type=int, metavar="N")
    parser.add_argument("--strategy", action="append", choices=STRATEGIES)
    options = parser.parse_args()
    if options.grow:
        for pages in map(made_up, (options.grow // 10, options.grow)):
            for strategy in options.strategy or STRATEGIES:
                measure(strategy, "simlib", pages, "/0", "--strategy", strategy)
    elif options.site:
        pages = {row["path"]: row["html"] for row in read_rows(options.site)}
        measure("simlib", "simlib", pages, options.start, runs=2)
        for peer in options.peer:
            measure(peer, peer, pages, options.start)
    else:
        sys.exit("give a site's file, or --grow N")


if __name__ == "__main__":
    main()
