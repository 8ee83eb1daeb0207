"""Made-up texts that ship with simlib.

`simlib demo` runs on `archive.jsonl`, the corpus, and `drafts.jsonl`, which reuses it. `commerce.jsonl` holds the
examples of the built-in focus. Every focus is contrasted with `background.jsonl`, prose on many subjects, and
`fields.jsonl`, lists of words that belong together.
"""

from pathlib import Path

SAMPLE = Path(__file__).parent
