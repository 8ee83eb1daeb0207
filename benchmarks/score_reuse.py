#!/usr/bin/env python3
"""Score `ingest` and `check` with default settings. Standard library only.

labelled FOLDER/reuse_NAME: public sets with known sources. A source is named when it is among the first three and the
score reaches 0.1, the same score that makes a false alarm. Labelled pairs, reused or not, are named at any rank.
planted CORPUS: passages of a real corpus, disguised, amid random words. A highlight counts only when its source side
is part of the original passage or of a copy of it.
"""

import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from harness import HAN, TOKEN, Row, edited, read_rows, run, share, write_rows

TRADITIONAL = str.maketrans(
    "国这为们来个说时会对学发经现动进过开关与东车长业产实机电问题场务员从应将还没种样",
    "國這為們來個說時會對學發經現動進過開關與東車長業產實機電問題場務員從應將還沒種樣",
)
CYRILLIC = str.maketrans("aceopx", "\u0430\u0441\u0435\u043e\u0440\u0445")
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
ALARM = 0.1  # a score from which a reader would open the report


def reordered(text: str, chance: random.Random) -> str:
    sentences = re.split(r"(?<=[.!?。！？])", text)
    return " ".join(chance.sample(sentences, len(sentences)))


DISGUISES: dict[str, Callable[[str, random.Random], str]] = {
    "verbatim": lambda text, _: text,
    "shortest": lambda text, _: text,
    "other-script": lambda text, _: text.translate(TRADITIONAL).upper().translate(FULL_WIDTH),
    "hidden-characters": lambda text, chance: "".join(c + "\u200b" * (chance.random() < 0.2) for c in text).translate(
        CYRILLIC
    ),
    "reordered": reordered,
    "edited-10%": lambda text, chance: edited(text, 0.1, chance),
    "edited-25%": lambda text, chance: edited(text, 0.25, chance),
}


def plant(rows: list[Row], seed: int) -> list[Row]:
    chance = random.Random(seed)
    vocabulary = sorted(
        {word for row in chance.sample(rows, 300) for word in TOKEN.findall(row["text"]) if word.isalpha()}
    )
    fillers = {
        1: [word for word in vocabulary if word.isascii()],
        2: [word for word in vocabulary if not word.isascii()],
    }
    queries: list[Row] = []
    while len(queries) < 60 * len(DISGUISES):
        kind = list(DISGUISES)[len(queries) % len(DISGUISES)]
        text = chance.choice(rows)["text"]
        tokens = list(TOKEN.finditer(text))
        scale = 2 if re.search(f"[{HAN}]", text) else 1  # a word is about two Han characters
        length = scale * (12 if kind == "shortest" else chance.randint(40, 120))
        if len(tokens) <= length:
            continue
        first = chance.randrange(len(tokens) - length)
        original = text[tokens[first].start() : tokens[first + length - 1].end()]
        passage = DISGUISES[kind](original, chance)
        before, after = (
            (" " if scale == 1 else "").join(chance.choices(fillers[scale], k=chance.randint(100, 500)))
            for _ in range(2)
        )
        span = [len(before) + 1, len(before) + 1 + len(passage)]
        queries.append(
            {
                "id": f"query-{len(queries)}",
                "kind": kind,
                "span": span,
                "original": original,
                "text": f"{before} {passage} {after}",
            }
        )
    return queries


def check(command: str, sources: list[Row], queries: list[Row]) -> tuple[dict[str, Row], Row]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        corpus = write_rows(home / "sources.jsonl", sources)
        ingested = run(command, "ingest", corpus, home=home / "store")
        checked = run(command, "check", write_rows(home / "queries.jsonl", queries), "--json", home=home / "store")
        stored = sum(path.stat().st_size for path in (home / "store").rglob("*") if path.is_file())
        size = corpus.stat().st_size
    reports = {report["id"]: report for report in checked.rows()}
    texts = {row["id"]: row["text"] for row in sources}
    exact = share(
        report["text"][p["start"] : p["end"]] == p["text"]
        and texts[s["id"]][p["source_start"] : p["source_end"]] == p["source_text"]
        for report in reports.values()
        for s in report["sources"]
        for p in s["passages"]
    )
    return reports, {
        "offsets_exact": exact,
        "ingest_mb_per_cpu_s": round(size / 1e6 / ingested.cpu_s, 1),
        "store_bytes_per_input_byte": round(stored / size, 2),
        "checks_per_cpu_s": round(len(queries) / checked.cpu_s, 1),
    }


def passages(report: Row) -> list[Row]:
    return [passage for source in report["sources"] for passage in source["passages"]]


def marked(found: list[Row]) -> set[int]:
    return {at for passage in found for at in range(passage["start"], passage["end"])}


def trigrams(text: str) -> set[tuple[str, ...]]:
    words = TOKEN.findall(text.casefold())
    return set(zip(words, words[1:], words[2:], strict=False))


def score_planted(queries: list[Row], reports: dict[str, Row]) -> Row:
    covered, inside = defaultdict(list), []
    for query in queries:
        found, original, (start, end) = passages(reports[query["id"]]), trigrams(query["original"]), query["span"]
        highlight, traced = marked(found), marked([p for p in found if trigrams(p["source_text"]) & original])
        words = [token.start() for token in TOKEN.finditer(query["text"])]
        covered[query["kind"]].append(share(at in traced for at in words if start <= at < end) or 0)
        inside += [start <= at < end for at in words if at in highlight]
    return {"highlighted": {kind: share(values) for kind, values in covered.items()}, "precision": share(inside)}


def score_labelled(queries: list[Row], reports: dict[str, Row]) -> Row:
    found, words, reused, original = defaultdict(list), defaultdict(list), [], []
    for query in queries:
        report = reports[query["id"]]
        named, highlight = (
            [source["id"] for source in report["sources"] if source["passages"]],
            marked(passages(report)),
        )
        for source, kind in query.get("pairs", {}).items():
            found[kind].append(source in named)
        if query.get("sources"):
            found[query.get("kind", "reused")].append(
                (report["score"] or 0) >= ALARM and bool(set(named[:3]) & set(query["sources"]))
            )
        if "sources" in query:
            (reused if query["sources"] else original).append(report["score"] or 0)
        for start, end, kind in query.get("spans", []):
            words[kind] += [token.start() in highlight for token in TOKEN.finditer(query["text"], start, end)]
    return {
        "source_named": {kind: share(values) for kind, values in sorted(found.items())},
        "words_highlighted": {kind: share(values) for kind, values in sorted(words.items())},
        "mean_score_of_reused": share(reused),
        "false_alarms": share(score >= ALARM for score in original),
        "auc": share((a > b) + (a == b) / 2 for a in reused for b in original),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["labelled", "planted"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--command", default="simlib")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--among", type=Path, nargs="+", default=[], metavar="CORPUS", help="bury the sources among these"
    )
    options = parser.parse_args()
    if options.mode == "planted":
        sources = read_rows(options.data)
        queries, score = plant(sources, options.seed), score_planted
    else:
        sources, queries = (read_rows(Path(f"{options.data}_{part}.jsonl.xz")) for part in ("sources", "queries"))
        score = score_labelled
    others = [
        {"id": f"{path.name}/{row['id']}", "text": row["text"]} for path in options.among for row in read_rows(path)
    ]
    sources = others + sources  # Last, since a key's earliest holders are favoured.
    reports, costs = check(options.command, sources, queries)
    print(
        json.dumps(
            {name: value for name, value in (score(queries, reports) | costs).items() if value not in (None, {})}
        )
    )


if __name__ == "__main__":
    main()
