"""Finds the files in a folder."""

from collections.abc import Iterator
from pathlib import Path

from simlib.read.formats import is_clutter

# Hidden files, the lock files of an open Word document, and the metadata in a zip file made on a Mac.
PASSED_OVER = (".", "~$", "__MACOSX")


def files_under(root: Path) -> Iterator[tuple[Path, OSError | None]]:
    """What may be a document, in order of name, with the error for what can't be listed. No folder is entered twice."""
    entered: set[Path] = set()
    waiting = [root]
    while waiting:
        path = waiting.pop()
        try:
            if not path.is_dir():
                # A link to nothing is kept, to be reported. A pipe or device would block the reader for ever.
                if not is_clutter(path) and (path.is_file() or not path.exists()):
                    yield path, None
            elif (real := path.resolve()) not in entered:
                entered.add(real)
                inside = (child for child in path.iterdir() if not child.name.startswith(PASSED_OVER))
                waiting += sorted(inside, key=lambda child: child.name, reverse=True)
        except OSError as error:
            yield path, error
