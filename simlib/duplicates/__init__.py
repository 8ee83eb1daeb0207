"""Near-duplicate detection: sketches propose pairs, and an exact comparison decides which documents are removed.

Read `dedup.py` first; `judge.py` has the rule.
"""
