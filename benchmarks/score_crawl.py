#!/usr/bin/env python3
"""Score the order in which `crawl` fetches a site served on loopback. Needs numpy and scipy.

pagerank_mass: the share of the whole site's PageRank among the fetched pages.
topic_recall: with --topic, ten of its pages go to --focus as examples; the share of its other pages fetched.
Each comes with the figure of a plain breadth-first order.
"""

import argparse
import json
import random
import re
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from harness import read_rows, run, write_rows
from scipy import sparse


def serve(pages: dict[str, str], requested: list[str]) -> ThreadingHTTPServer:
    class Site(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body = pages.get(self.path, "").encode()
            if body:
                requested.append(self.path)
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def pagerank(links: dict[str, list[str]]) -> dict[str, float]:
    number = {path: position for position, path in enumerate(links)}
    edges = [(1 / len(targets), number[target], number[path]) for path, targets in links.items() for target in targets]
    weights, rows, columns = zip(*edges, strict=True)
    matrix, rank = (
        sparse.csr_matrix((weights, (rows, columns)), shape=(len(links),) * 2),
        np.full(len(links), 1 / len(links)),
    )
    for _ in range(60):
        rank = 0.85 * matrix @ rank
        rank += (1 - rank.sum()) / len(links)
    return dict(zip(links, rank.tolist(), strict=True))


def breadth_first(links: dict[str, list[str]], start: str) -> list[str]:
    order, seen = [start], {start}
    for path in order:
        order += [target for target in links[path] if target not in seen]
        seen.update(links[path])
    return order


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--command", default="simlib")
    parser.add_argument("--start", default="/wp/Business.htm")
    parser.add_argument("--pages", type=int, default=460)
    parser.add_argument("--strategy")
    parser.add_argument("--topic", help="a category, such as Business_Studies")
    options = parser.parse_args()
    rows = read_rows(options.site)
    pages = {row["path"]: row["html"] for row in rows}
    links = {path: list(dict.fromkeys(re.findall(r'<a href="([^"]+)"', page))) for path, page in pages.items()}
    on_topic = [
        row["path"]
        for row in rows
        if any(f"{name}.".startswith(f"subject.{options.topic}.") for name in row["categories"])
    ]
    examples = random.Random(0).sample(on_topic, 10) if options.topic else []
    requested: list[str] = []
    server = serve(pages, requested)
    with tempfile.TemporaryDirectory() as scratch:
        home, flags = Path(scratch), ["--max-pages", options.pages, "--delay", 0]
        if options.strategy:
            flags += ["--strategy", options.strategy]
        if examples:
            texts = (
                {"id": number, "text": re.sub(r"<[^>]+>", "", pages[path])} for number, path in enumerate(examples)
            )
            flags += ["--focus", write_rows(home / "examples.jsonl", texts)]
        done = run(options.command, "crawl", f"http://127.0.0.1:{server.server_port}{options.start}", *flags, home=home)
    server.shutdown()
    figures = {"fetched": len(requested), "fetched_twice": len(requested) - len(set(requested))}
    scores = {"pages_per_cpu_s": len(requested) / done.cpu_s}
    rank, wanted = pagerank(links), set(on_topic) - set(examples)
    for prefix, order in (("", requested), ("breadth_first_", breadth_first(links, options.start))):
        fetched = set(order[: options.pages])
        scores[f"{prefix}pagerank_mass"] = sum(rank[path] for path in fetched)
        if wanted:
            scores[f"{prefix}topic_recall"] = len(fetched & wanted) / len(wanted)
    print(json.dumps(figures | {name: round(value, 3) for name, value in scores.items()}))


if __name__ == "__main__":
    main()
