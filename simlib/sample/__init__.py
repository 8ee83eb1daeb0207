"""The made-up articles that `simlib demo` runs on: `archive.jsonl` is the corpus, `drafts.jsonl` reuses it."""
