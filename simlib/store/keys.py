"""Hashes that serve as primary keys."""

from hashlib import blake2b


def hash_key(*parts: object) -> int:
    """Return a 64-bit primary key, made from the values that tell a row from others."""
    return int.from_bytes(blake2b("\0".join(map(str, parts)).encode(), digest_size=8).digest(), signed=True)


SUBJECT_KEY_BITS = 32
"""What the index keeps of a key. Among 80 million, one look-up in 50 meets another's key, and the texts decide."""
