#!/usr/bin/env python3
"""Score a record or article extractor against gold pages.

    score_pages.py records GOLD.jsonl.xz [--command 'simlib extract records']
    score_pages.py article GOLD.jsonl.xz [--command 'simlib extract article']

Each page is written to a temporary folder as <n>.html (UTF-8). The command runs
once, as COMMAND FILE... --json, and prints one JSON object per line:

    records: {"file", "records": [{"title", "text", "author", "published",
                                   "published_text", "rating"}]}
    article: {"file", "title", "text", "author", "published"}

A page with no line counts as an empty answer. If the command fails or breaks this
contract, nothing is scored and the exit status is 1.

Tokens are runs of word characters; each Han character is a token of its own.

records: a found record matches a gold record of the same page when the token F1 of
their texts, ignoring case, is at least 0.5. Pairs are taken one to one, best first.
Found records without text are ignored. Precision and recall count records over all
pages. A field's accuracy is over the matched records whose gold has that field (null
if there are none):
  title, author  the same tokens, ignoring case;
  date    `published_text` holds the gold's words and numbers in a row, and at most
          six more (so "Posted May 8, 2019 at 5:33 PM" is right for "May 8, 2019");
  rating  the same number, on the page's own scale.

article: the measure of Zyte's article extraction benchmark. Texts are multisets of
4-token shingles, case kept. Precision is the mean over pages with an answer, recall
the mean over pages with gold text, and F1 the harmonic mean of those two.

Speed is pages per CPU second (user + system) of the command, start-up included.
"""

import argparse
import json
import lzma
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

Row = dict[str, Any]

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
DATE_PART = re.compile(rf"\d+|[{HAN}]|[^\W\d{HAN}]+")
MATCH_F1 = 0.5
SHINGLE = 4
DATE_SLACK = 6


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def quality(precision: float, recall: float) -> Row:
    f1 = ratio(2 * precision * recall, precision + recall)
    return {"precision": precision, "recall": recall, "f1": f1}


def words(text: object) -> list[str]:
    """Caseless tokens; a text with none (only emoji, say) falls back to its characters."""
    folded = str(text or "").casefold()
    return TOKEN.findall(folded) or list("".join(folded.split()))


def same_words(gold: object, found: object) -> bool:
    return words(gold) == words(found)


def same_date(gold: object, found: object) -> bool:
    want, got = ([part.lstrip("0") for part in DATE_PART.findall(str(text or "").casefold())] for text in (gold, found))
    extra = len(got) - len(want)
    return extra <= DATE_SLACK and any(got[i : i + len(want)] == want for i in range(extra + 1))


def same_rating(gold: float, found: object) -> bool:
    return isinstance(found, int | float) and abs(gold - found) < 1e-6


# reported name -> (gold key, answer key, comparison)
FIELDS: dict[str, tuple[str, str, Callable[[Any, Any], bool]]] = {
    "title": ("title", "title", same_words),
    "author": ("author", "author", same_words),
    "date": ("published", "published_text", same_date),
    "rating": ("rating", "rating", same_rating),
}


def match(gold: list[Row], found: list[Row]) -> list[tuple[Row, Row]]:
    """Pair records one to one, best first; equal texts pair up in page order."""
    wanted, got = ([Counter(words(r["text"])) for r in records] for records in (gold, found))
    candidates = sorted(
        (-f1, i, j)
        for i, a in enumerate(wanted)
        for j, b in enumerate(got)
        if (f1 := ratio(2 * (a & b).total(), a.total() + b.total())) >= MATCH_F1
    )
    pairs: dict[int, int] = {}
    for _, i, j in candidates:
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return [(gold[i], found[j]) for i, j in pairs.items()]


def score_records(pages: list[Row], answers: list[Row]) -> Row:
    pairs: list[tuple[Row, Row]] = []
    n_gold = n_found = 0
    for page, answer in zip(pages, answers, strict=True):
        found = [record for record in answer.get("records") or [] if words(record.get("text"))]
        pairs += match(page["records"], found)
        n_gold += len(page["records"])
        n_found += len(found)
    result = quality(ratio(len(pairs), n_found), ratio(len(pairs), n_gold))
    result |= {"gold_records": n_gold, "found_records": n_found, "matched_records": len(pairs)}
    for name, (gold_key, key, same) in FIELDS.items():
        right = [same(g[gold_key], f.get(key)) for g, f in pairs if gold_key in g]
        result[f"{name}_accuracy"] = sum(right) / len(right) if right else None
        result[f"{name}_judged"] = len(right)
    return result


def shingles(text: object) -> Counter[tuple[str, ...]]:
    """A text shorter than one shingle is a single short shingle."""
    tokens = TOKEN.findall(str(text or ""))
    starts = range(max(len(tokens) - SHINGLE + 1, 1) if tokens else 0)
    return Counter(tuple(tokens[i : i + SHINGLE]) for i in starts)


def score_article(pages: list[Row], answers: list[Row]) -> Row:
    precisions, recalls = [], []
    for page, answer in zip(pages, answers, strict=True):
        gold, found = shingles(page["text"]), shingles(answer.get("text"))
        shared = (gold & found).total()
        if found:
            precisions.append(shared / found.total())
        if gold:
            recalls.append(shared / gold.total())
    result = quality(ratio(sum(precisions), len(precisions)), ratio(sum(recalls), len(recalls)))
    return result | {"empty_answers": len(pages) - len(precisions)}


def child_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def extract(command: str, pages: list[Row]) -> tuple[list[Row], float]:
    """Run the command once; return its answer for each page and its CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{n}.html") for n in range(len(pages))]
        for file, page in zip(files, pages, strict=True):
            file.write_bytes(page["html"].encode())
        start = child_cpu()
        try:
            done = subprocess.run(
                [*shlex.split(command), *files, "--json"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                check=False,
            )
        except OSError as error:
            sys.exit(f"cannot run {command!r}: {error}")
        cpu = child_cpu() - start
    if done.returncode not in (0, 3):
        sys.exit(f"{command!r} exited with status {done.returncode}")
    unanswered = {file.name: n for n, file in enumerate(files)}
    answers: list[Row] = [{} for _ in pages]
    for line in filter(bytes.strip, done.stdout.splitlines()):
        try:
            answer = json.loads(line)
            answers[unanswered.pop(Path(answer["file"]).name)] = answer
            if not all(isinstance(record, dict) for record in answer.get("records") or []):
                raise TypeError("records must be objects")
        except (ValueError, KeyError, TypeError):
            sys.exit(f"expected one JSON answer per input file, got {line[:200]!r}")
    return answers, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["records", "article"])
    parser.add_argument("gold", type=Path, help="a records_* or articles_* .jsonl.xz file")
    parser.add_argument("--command", help="default: 'simlib extract TASK'")
    args = parser.parse_args()
    try:
        with lzma.open(args.gold) as lines:
            pages = [json.loads(line) for line in lines]
    except (OSError, EOFError, ValueError, lzma.LZMAError) as error:
        parser.error(f"cannot read {args.gold}: {error}")
    key, score = ("records", score_records) if args.task == "records" else ("text", score_article)
    if not pages or any(key not in page for page in pages):
        parser.error(f"{args.gold} is not gold data for the {args.task} task")
    answers, cpu = extract(args.command or f"simlib extract {args.task}", pages)
    result = {
        "pages": len(pages),
        **score(pages, answers),
        "cpu_seconds": cpu,
        "pages_per_cpu_second": ratio(len(pages), cpu),
    }
    print(json.dumps({k: round(v, 4) if isinstance(v, float) else v for k, v in result.items()}))


if __name__ == "__main__":
    main()
