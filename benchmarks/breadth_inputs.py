"""Made-up inputs for every feature, at one size: recombined text, and a site of articles with comments."""

import html
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from harness import Row, edited, write_rows
from recombine import Recombiner

COMMENTS, LINKS = 8, 20


@dataclass(frozen=True)
class Inputs:
    folder: Path
    corpus: Path
    """Its rows have labels."""
    drafts: Path
    """Half are new, and half are stored texts with a tenth of their tokens edited."""
    a: Path
    b: Path
    """The drafts as one text, and as many of the stored ones."""
    pages: dict[str, str]
    page_files: list[Path]
    word_files: Path


def recombiners(rows: list[Row], seed: int) -> dict[str, Recombiner]:
    by_label = defaultdict(list)
    for row in rows:
        by_label[row["label"]].append(row)
    return {label: Recombiner(own, seed) for label, own in by_label.items()}


def inputs_of(sources: dict[str, Recombiner], folder: Path, documents: int, drafts: int, pages: int) -> Inputs:
    from docx import Document

    chance, each = random.Random(documents), -(-(documents + drafts) // len(sources))
    made = [{"text": text, "label": label} for label, source in sources.items() for text in source.texts(each)]
    rows = [row | {"id": f"{folder.name}-{at}"} for at, row in enumerate(chance.sample(made, documents + drafts))]
    stored, asked = rows[:documents], rows[documents:]
    for row, source in zip(asked[::2], stored, strict=False):
        row["text"] = edited(source["text"], 0.1, chance)
    (folder / "pages").mkdir(parents=True)
    (folder / "word").mkdir()
    site = {f"/{at}": _page(at, pages, stored, chance) for at in range(pages)}
    files = [folder / "pages" / f"{at}.html" for at in range(pages)]
    for file, page, row in zip(files, site.values(), stored, strict=False):
        file.write_text(page)
        word = Document()
        for line in filter(str.isprintable, row["text"].splitlines()):
            word.add_paragraph(line)
        word.save(folder / "word" / f"{file.stem}.docx")
    for name, chosen in (("a.txt", asked), ("b.txt", stored[:drafts])):
        (folder / name).write_text("\n\n".join(row["text"] for row in chosen))
    corpus = write_rows(folder / "corpus.jsonl", stored, ("id", "text", "label"))
    asked_file = write_rows(folder / "drafts.jsonl", asked)
    return Inputs(folder, corpus, asked_file, folder / "a.txt", folder / "b.txt", site, files, folder / "word")


def _page(number: int, pages: int, rows: list[Row], chance: random.Random) -> str:
    text = rows[number]["text"]
    targets = [(number + 1) % pages, *chance.choices(range(pages), k=LINKS)]
    links = "".join(f'<li><a href="/{at}">{html.escape(rows[at]["text"][:20])}</a></li>' for at in targets)
    body = "".join(f"<p>{html.escape(text[at : at + 400])}</p>" for at in range(0, len(text), 400))
    comments = "".join(
        f'<div class="c"><div><a href="#u{at}">reader{chance.randrange(9999)}</a> '
        f"<span>2024-05-{at + 10} 09:30</span></div>"
        f"<p>{html.escape(row['text'][-chance.randint(60, 300) :])}</p></div>"
        for at, row in enumerate(chance.choices(rows, k=COMMENTS))
    )
    title = html.escape(text[:30])
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body>'
        f"<nav><ul>{links}</ul></nav><article><h1>{title}</h1>{body}</article><section>{comments}</section></body></html>"
    )
