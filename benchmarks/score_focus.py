"""Score focused crawls of the Wikispeedia site over several topics, starts and draws of the examples.

Each is one run of score_crawl.py: ten pages of the topic are the examples, and recall is the share of its other pages
among those fetched. Needs scipy.
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path
from statistics import mean

from harness import read_rows, run, write_rows
from score_crawl import breadth_first, serve

CRAWLS = (
    ("Business_Studies", "Business"),
    ("Business_Studies", "United_States"),
    ("Music", "Business"),
    ("IT", "Computer"),
    ("Religion", "Europe"),
    ("Mathematics", "Business"),
    ("Science.Physics", "Water"),
    ("Geography.Geology_and_geophysics", "Earth"),
    ("Design_and_Technology.Architecture", "London"),
    ("History.Military_History_and_War", "Business"),
)


def fetched(pages: dict[str, str], start: str, examples: list[str], options: argparse.Namespace) -> list[str]:
    requested: list[str] = []
    server = serve(pages, requested)
    with tempfile.TemporaryDirectory() as scratch:
        texts = ({"id": number, "text": re.sub(r"<[^>]+>", "", pages[path])} for number, path in enumerate(examples))
        focus = options.focus or write_rows(Path(scratch) / "examples.jsonl", texts)
        flags = ["--max-pages", options.pages, "--delay", 0, "--focus", focus]
        run(options.command, "crawl", f"http://127.0.0.1:{server.server_port}{start}", *flags, home=Path(scratch))
    server.shutdown()
    return requested


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--command", default="simlib")
    parser.add_argument("--pages", type=int, default=230)
    parser.add_argument("--examples", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--topic", help="only the crawls of this topic")
    parser.add_argument("--focus", help="a built-in focus, in place of examples from the site")
    options = parser.parse_args()
    rows = read_rows(options.site)
    pages = {row["path"]: row["html"] for row in rows}
    links = {path: list(dict.fromkeys(re.findall(r'<a href="([^"]+)"', page))) for path, page in pages.items()}
    figures = []
    for topic, name in (crawl for crawl in CRAWLS if options.topic in (None, crawl[0])):
        start, prefix = f"/wp/{name}.htm", f"subject.{topic}."
        on_topic = [row["path"] for row in rows if any(f"{each}.".startswith(prefix) for each in row["categories"])]
        plain, recalls, plain_recalls = breadth_first(links, start)[: options.pages], [], []
        for seed in range(1 if options.focus else options.seeds):
            examples = [] if options.focus else random.Random(seed).sample(on_topic, options.examples)
            wanted = set(on_topic) - set(examples)
            recalls.append(len(wanted.intersection(fetched(pages, start, examples, options))) / len(wanted))
            plain_recalls.append(len(wanted.intersection(plain)) / len(wanted))
        figures.append({"recall": mean(recalls), "breadth_first": mean(plain_recalls)})
        rounded = {measure: round(value, 3) for measure, value in figures[-1].items()}
        by_seed = [round(recall, 3) for recall in recalls]
        print(json.dumps({"topic": topic, "start": name, **rounded, "by_seed": by_seed}), flush=True)
    print(json.dumps({measure: round(mean(each[measure] for each in figures), 3) for measure in figures[0]}))


if __name__ == "__main__":
    main()
