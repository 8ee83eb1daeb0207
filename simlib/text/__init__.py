"""Turns text into tokens, terms and words, with no I/O. Read `tokens.py` first."""
