"""Seeded damage. `FUZZ_SEEDS=100-200 pytest tests/extremes` tries other seeds, and more of them."""

import os

FIRST, LAST = map(int, os.environ.get("FUZZ_SEEDS", "0-0").split("-"))
SEEDS = range(FIRST, LAST + 1)


def mutated(content, chance, pieces):
    """Bytes or text with a few stretches dropped, repeated, moved, or replaced by one of `pieces`."""
    for _ in range(chance.choice([1, 1, 2, 4, 16])):
        start, other = (chance.randint(0, len(content)) for _ in range(2))
        end = start + chance.choice([0, 1, 1, 2, 8, 60])
        piece = chance.choice(pieces)
        new = [content[:0], content[start:end] * chance.randint(2, 20), content[other : other + 40], piece, piece * 30]
        content = content[:start] + chance.choice([*new, piece, piece]) + content[end:]
    return content[: chance.randint(0, len(content))] if chance.random() < 0.1 else content
