"""Hashes that serve as primary keys."""

from hashlib import blake2b


def key_of(*parts: object) -> int:
    """The number of a row, from what tells it apart."""
    return int.from_bytes(blake2b("\0".join(map(str, parts)).encode(), digest_size=8).digest(), signed=True)
