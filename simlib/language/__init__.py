"""Builds and caches the language tables that `simlib.text` takes as arguments. Read `folding.py` first."""
