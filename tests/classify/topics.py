"""Made-up labelled texts, whose classes overlap enough for a classifier to make mistakes."""

import random

from tests.samples import words

COMMON = words("common", 300)


def text_on(topic, chance, length=30, purity=0.3):
    own = words(topic, 40)
    return " ".join(chance.choice(own if chance.random() < purity else COMMON) for _ in range(length))


def rows(sizes, seed=0, noise=0, **shape):
    """`noise` is the share of texts that are on another topic than their label says."""
    chance = random.Random(seed)
    return [
        {
            "id": f"{label}-{number}",
            "label": label,
            "text": text_on(chance.choice(list(sizes)) if chance.random() < noise else label, chance, **shape),
        }
        for label, size in sizes.items()
        for number in range(size)
    ]
