"""Reads a user's own dictionary of Chinese words."""

import os
from pathlib import Path

from simlib.errors import SimlibError
from simlib.readers.encoding import join_text, to_utf8
from simlib.readers.limits import UnreadableError
from simlib.text import dictionary


def read_dictionary(path: str | os.PathLike[str]) -> str:
    """Read a user's dictionary, and return it in the normalised form from which a lexicon is built."""
    try:
        return dictionary.normalise(join_text(to_utf8([Path(path).read_bytes()], None)))
    except (OSError, ValueError, UnreadableError) as error:
        raise SimlibError(f"can't read the dictionary {path}: {getattr(error, 'strerror', error)}") from None
