"""Finds the passages that a document shares with a source, with no I/O. Read `aligner.py` first.

Copies are found by seed and extend: `runs.py` finds exact runs from seeds, `pieces.py` extends them across edits, and
`passages.py` joins them. Rewording is found by chaining shared terms, in `chains.py` and `rewording.py`.
"""
