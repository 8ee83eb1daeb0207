"""Stored matches: who shares text with whom, marks, watches and digests. Start with `match_index.py`."""
