#!/usr/bin/env python3
"""Score simlib's record extraction beside its peers and ablations, on all sites and on the third that is set aside."""

import argparse
import hashlib
import json
import sys
from pathlib import Path
from urllib.parse import urlsplit

from harness import Row, read_rows
from score_pages import extract, score_records

HERE = Path(__file__).parent
COMMANDS = {
    "simlib": "simlib extract records",
    "render": "simlib extract records --render",
    "mdr": f"{sys.executable} {HERE}/peers/mdr_records.py",
    **{
        f"no-{step}": f"{sys.executable} {HERE}/ablate_records.py {step}"
        for step in ("filter", "projection", "alignment")
    },
}
# Model-labelled: the ids of the article pages that show readers' comments.
WITH_COMMENTS = HERE / "records_in_articles.txt"


def host_of(page: Row) -> str:
    return (urlsplit(page["url"]).hostname or "").removeprefix("www.")


def set_aside(pages: list[Row]) -> list[int]:
    hosts = sorted(set(map(host_of, pages)), key=lambda host: hashlib.sha256(host.encode()).digest())
    return [number for number, page in enumerate(pages) if host_of(page) in hosts[: round(len(hosts) / 3)]]


def scored(pages: list[Row], answers: list[Row]) -> Row:
    if "records" in pages[0]:
        scores = score_records(pages, answers)
        return {name: round(value, 3) for name, value in scores.items() if isinstance(value, float)}
    commented = WITH_COMMENTS.read_text().split()
    yields = [
        (page["id"] in commented, bool(answer.get("records"))) for page, answer in zip(pages, answers, strict=True)
    ]
    return {
        name: f"{yields.count((has, True))} of {sum(truth == has for truth, _ in yields)}"
        for name, has in (("without_comments_yield", False), ("with_comments_yield", True))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="records_* or articles_* .jsonl.xz files")
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--harvest", metavar="PYTHON", help="an interpreter that has harvest-webforum")
    options = parser.parse_args()
    commands = {name: COMMANDS[name] for name in options.only}
    if options.harvest:
        commands["harvest"] = f"{options.harvest} {HERE}/peers/harvest_records.py"
    for path in options.sets:
        pages = read_rows(path)
        third = set_aside(pages)
        for name, command in commands.items():
            answers, cpu = extract(command, pages)
            aside = scored([pages[number] for number in third], [answers[number] for number in third])
            row = {"set": path.name, "tool": name, "pages_per_cpu_second": round(len(pages) / cpu, 1)}
            print(json.dumps(row | {"all": scored(pages, answers), "set_aside": aside}), flush=True)


if __name__ == "__main__":
    main()
