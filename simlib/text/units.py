"""Finds sentences and paragraphs, as ranges of tokens."""

import numpy as np

from simlib.jit import Array, kernel, signed
from simlib.text.tokens import Tokens


@kernel
def unit_bounds(tokens: Tokens, level: int) -> Array:
    """Return the positions of breaks of at least `level`, and the text's end. Unit `n` is bounds `n` to `n + 1`."""
    breaks = tokens.breaks
    bounds, count = np.empty(len(breaks) + 1, np.int64), np.uint64(0)
    for at in range(len(breaks)):
        bounds[count] = at
        count += np.uint64(breaks[at] >= level)
    bounds[count] = len(breaks)
    return bounds[: signed(count) + 1]
