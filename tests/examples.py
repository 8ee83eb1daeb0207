"""The files and the site that the manual's examples name. The drafts reuse the archive."""

import csv
import json
import textwrap

from simlib.sample import SAMPLE
from tests import files, sites
from tests.extract.records.threads import forum
from tests.samples import about, examples, prose
from tests.semantic.texts import STORY, TRANSLATION

ARCHIVE = [json.loads(line) for line in (SAMPLE / "archive.jsonl").read_text("utf-8").splitlines()]
DRAFTS = [json.loads(line) for line in (SAMPLE / "drafts.jsonl").read_text("utf-8").splitlines()]
SOURCE, DRAFT = ARCHIVE[0]["text"], DRAFTS[0]["text"]
LABELLED = examples(sport="sport", finance="finance")
ARTICLE, THREAD = sites.page(SOURCE, title=ARCHIVE[0]["title"]), forum("profile beside the post")
ROUTES = {"/": sites.page(links=["/ferry"]), "/ferry": ARTICLE, "/t/1": THREAD, "/simlib": ""}


def _folder(name, rows):
    return {f"{name}/{number}.txt": row["text"] for number, row in enumerate(rows)}


CONTENTS = {
    **dict.fromkeys(("draft.docx", "essay.docx", "a.pdf", "story.txt", "draft.txt"), DRAFT),
    **dict.fromkeys(("source.pdf", "other.pdf", "b.pdf"), SOURCE),
    **dict.fromkeys(("drafts.jsonl", "today.jsonl"), DRAFTS),
    **dict.fromkeys(("examples.csv", "others.csv"), LABELLED),
    **dict.fromkeys(("page.html", "saved/page.html"), ARTICLE),
    **dict.fromkeys(("thread.html", "saved/thread.html"), THREAD),
    **_folder("archive", ARCHIVE),
    **_folder("crawl", ARCHIVE * 2),
    **_folder("drafts", DRAFTS),
    **_folder("essays", ARCHIVE + DRAFTS),
    **_folder("today", ARCHIVE[:1] + DRAFTS),
    **_folder("srv/drop", DRAFTS),
    **{f"examples/{row['label']}/{number}.txt": row["text"] for number, row in enumerate(LABELLED)},
    "new/match.txt": about("sport", "new"),
    "archive.jsonl": ARCHIVE,
    "answers.csv": [{"text": row["text"]} for row in ARCHIVE + DRAFTS],
    "question.docx": prose("question", 20),
    "original.txt": STORY,
    "译文.txt": TRANSLATION,
}


def write_files(folder):
    for name, content in CONTENTS.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".docx":
            files.docx(path, *content.split("\n\n"))
        elif path.suffix == ".pdf":
            files.pdf(path, textwrap.wrap(content, 100))
        elif path.suffix == ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([content[0].keys(), *(row.values() for row in content)])
        elif path.suffix == ".jsonl":
            path.write_text("".join(json.dumps(row) + "\n" for row in content), "utf-8")
        else:
            path.write_text(content, "utf-8")
