"""The search-engine way to check originality, on SQLite's FTS5, behind the contract of `simlib ingest` and `check`.

Every 8 words (16 Han characters), at half that stride, are one phrase query; what hits is highlighted.
"""

import json
import os
import re
import sqlite3
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
verb, path = sys.argv[1:3]
home = Path(os.environ["SIMLIB_HOME"])
home.mkdir(parents=True, exist_ok=True)
database = sqlite3.connect(home / "search.db")
rows = map(json.loads, Path(path).open("rb"))


def folded(words):
    return unicodedata.normalize("NFKC", " ".join(words)).casefold()


if verb == "ingest":
    with database:
        database.execute("CREATE TABLE names (id)")
        database.execute("CREATE VIRTUAL TABLE texts USING fts5 (words, content='')")
        for row in rows:
            number = database.execute("INSERT INTO names VALUES (?)", [row["id"]]).lastrowid
            database.execute(
                "INSERT INTO texts (rowid, words) VALUES (?, ?)", [number, folded(TOKEN.findall(row["text"]))]
            )
    sys.exit()

names = dict(database.execute("SELECT rowid, id FROM names"))
for row in rows:
    text, sources, marked = row["text"], defaultdict(list), set()
    tokens = list(TOKEN.finditer(text))
    width = 16 if re.search("[\u3400-\u9fff]", text) else 8
    for first in range(0, len(tokens) - width + 1, width // 2):
        window = tokens[first : first + width]
        start, end = window[0].start(), window[-1].end()
        phrase = '"' + folded(token[0] for token in window) + '"'
        for (number,) in database.execute("SELECT rowid FROM texts WHERE texts MATCH ? LIMIT 10", [phrase]):
            # It knows the words that the source holds, but not their place in it.
            place = {"start": start, "end": end, "source_start": 0, "source_end": 0}
            sources[names[number]].append(place | {"text": text[start:end], "source_text": phrase})
            marked.update(range(start, end))
    found = [
        {"id": name, "passages": passages}
        for name, passages in sorted(sources.items(), key=lambda source: -len(source[1]))
    ]
    print(json.dumps({"id": row["id"], "text": text, "score": len(marked) / max(len(text), 1), "sources": found}))
