"""Finds the files in a folder."""

import errno
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from simlib.readers.formats import MARKER_FILES, is_clutter

# Hidden files, the lock files of an open Word document, and the metadata in a zip file made on a Mac.
IGNORED_PREFIXES = (".", "~$", "__MACOSX")


def walk_files(
    root: Path, pass_over: Callable[[str], object] | None = lambda _: None, confined: bool = False
) -> Iterator[tuple[Path, OSError | None]]:
    """Yield a folder's files in order of name, each with the error that keeps it from being read, if any.

    Pictures, media and code go to `pass_over` instead, unless that is None. With `confined`, a link that leads out
    of the folder is an error. No folder is entered twice.
    """
    entered: set[Path] = set()
    waiting = [root]
    while waiting:
        path = waiting.pop()
        try:
            if confined and path.is_symlink():
                require_inside(path, root)
            if path.is_dir():
                if (real := path.resolve()) not in entered:
                    entered.add(real)
                    inside = (child for child in path.iterdir() if not child.name.startswith(IGNORED_PREFIXES))
                    waiting += sorted(inside, key=lambda child: child.name, reverse=True)
            elif path.name in MARKER_FILES:
                continue
            elif pass_over and is_clutter(path):
                pass_over(str(path))
            # A link to nothing is kept, to be reported. A pipe or device would block the reader for ever.
            elif path.is_file() or not path.exists():
                yield path, None
        except OSError as error:
            yield path, error


def require_inside(path: Path, root: Path) -> None:
    """Raise OSError if links lead from `path` out of `root`."""
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        raise OSError(errno.EACCES, "it is a link that leads out of its folder")
