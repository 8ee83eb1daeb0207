"""simlib's own sample: an archive, and a draft in each language that reuses it and ends with a quotation from it."""

import json
from pathlib import Path

import simlib

PACKAGE = Path(simlib.__file__).parent


def _rows(name):
    return [json.loads(line) for line in (PACKAGE / "sample" / name).read_text("utf-8").splitlines()]


ARCHIVE = _rows("archive.jsonl")
DRAFTS = {
    language: f"{draft['text']}\n\n“{quoted['text'].splitlines()[-1]}”"
    for language, draft, quoted in zip(("en", "zh"), _rows("drafts.jsonl"), (ARCHIVE[0], ARCHIVE[3]), strict=True)
}
