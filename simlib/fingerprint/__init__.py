"""Turns tokens into index keys, MinHash signatures and SimHashes, with no I/O. Read `shingles.py` first."""
