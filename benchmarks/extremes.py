"""Every command under a memory cap, on one text repeated and on identical pages, each at two sizes.

    python benchmarks/extremes.py [--data FOLDER] [--cases letter han pages] [--commands check dedup]

A row gives CPU seconds and peak memory at a tenth of the size and at the whole. Linear work grows ten times at most.
With --data, real English and Chinese are cases too, at the limit for one document. It needs Linux's `prlimit`.
"""

import argparse
import html
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import read_rows, run, write_rows

CHARACTERS, PAGES, LIMIT_BYTES = 10**7, 10**5, 16 << 20
SENTENCE = "The harbour office prints a fresh ferry timetable each week, because the tides change it. "
PAGE = SENTENCE + "Travellers who miss the last boat may sleep in the waiting room, which has a stove and two benches."
REPEATED = {
    **{"letter": "a", "han": "的", "space": " ", "digit": "7", "quote": '"', "stop": ".", "zero-width": "\u200b"},
    **{"mark": "\u0301", "marks": "\u0301\u0323", "word": "ferry ", "sentence": SENTENCE},
    **{"short-word": "a ", "short-line": "a\n\n"},
}
REAL = {"english": "en_20news.jsonl.xz", "chinese": "zh_sogou.jsonl.xz"}
# In order: later ones use the corpus, the model and the drop folder of earlier ones.
COMMANDS = {
    "ingest": "ingest {rows}",
    "check": "check {draft} --json",
    "check-html": "check {draft} --html {work}/report.html --exclude-references --exclude-quotations",
    "compare": "compare {draft} {rows} --json",
    "compare-folder": "compare {rows} --json",
    "dedup": "dedup {rows} --out {work}/jaccard",
    "dedup-paragraphs": "dedup {rows} --method paragraphs --out {work}/paragraphs",
    "dedup-corpus": "dedup",
    "dedup-corpus-paragraphs": "dedup --method paragraphs",
    "related": "related {draft} --json",
    "train": "classify train {rows} {work}/examples.jsonl --out {work}/model",
    "predict": "classify predict {rows} --model {work}/model --json",
    "article": "extract article {work}/page.html --json",
    "records": "extract records {work}/page.html --json",
    "run": "run",
}


def texts_of(case: str, share: float, data: Path | None) -> list[str]:
    """Two copies of a long text, which is no longer than a document may be; or many of a page."""
    if case == "pages":
        return [PAGE] * int(PAGES * share)
    if data and case in REAL:
        text = "\n\n".join(row["text"] for row in read_rows(data / REAL[case]))
    else:
        text = REPEATED[case] * (CHARACTERS // len(REPEATED[case]))
    whole = text.encode()[: LIMIT_BYTES - (LIMIT_BYTES >> 6)]  # Some characters count as several.
    return [whole[: int(len(whole) * share)].decode(errors="ignore")] * 2


def measured(texts: list[str], names: list[str], command: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        rows = ({"id": number, "text": text, "label": "long"} for number, text in enumerate(texts))
        places = {"work": work, "draft": work / "draft.txt", "rows": work / "rows.jsonl"}
        write_rows(places["rows"], rows, ("id", "text", "label"))
        places["draft"].write_text(texts[0])
        (work / "page.html").write_text("".join(f"<p>{html.escape(text, quote=False)}</p>" for text in texts[1:]))
        examples = ({"text": f"{word} number {at}", "label": word} for word in ("one", "two") for at in range(5))
        write_rows(work / "examples.jsonl", examples, ("text", "label"))
        for name in names:
            home = work / ("daily" if name == "run" else "home")
            if name == "run":
                (work / "drop").mkdir()
                shutil.copy(places["rows"], work / "drop")
                run(command, "sources", "add", "drop", work / "drop", home=home)
            try:
                done = run(command, *(word.format(**places) for word in COMMANDS[name].split()), home=home)
                yield f"{done.cpu_s:.1f} s, {done.peak_mb:.0f} MB"
            except SystemExit as failure:
                yield f"FAILED: {failure}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--cases", nargs="+", choices=[*REPEATED, *REAL, "pages"])
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--shares", nargs="+", type=float, default=[0.1, 1], help="of the whole size")
    parser.add_argument("--cap", type=int, default=2048, help="of address space, in MB")
    parser.add_argument("--most-seconds", type=int, default=120, help="of CPU, for one command")
    options = parser.parse_args()
    command = f"prlimit --as={options.cap << 20} --cpu={options.most_seconds} {sys.executable} -m simlib"
    for case in options.cases or [*REPEATED, *(REAL if options.data else ()), "pages"]:
        sizes = [measured(texts_of(case, share, options.data), options.commands, command) for share in options.shares]
        for name, *results in zip(options.commands, *sizes, strict=True):
            print(json.dumps([case, name, *results], ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
