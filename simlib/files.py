"""Writes files atomically, and says which disk is full when a write fails."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from simlib import private, settings
from simlib.errors import SimlibError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def explain_full_disk(what: object) -> Iterator[None]:
    """Turn a full disk's error, which names no file, into a SimlibError that names `what`."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise SimlibError(
            f"can't write {what}: {os.strerror(error.errno)}; make room and run it again", "no_room"
        ) from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Give the folder for temporary files, and name it in the error if it fills up."""
    with explain_full_disk(f"scratch files in {tempfile.gettempdir()} (TMPDIR chooses the folder)"):
        yield Path(tempfile.gettempdir())


def write_atomically(path: Path, parts: Iterable[bytes], is_private: bool = False) -> None:
    """Write a file atomically. In simlib's own folders it is always private; elsewhere it follows the umask."""
    unfinished = path.with_name(f".{os.urandom(8).hex()}.unfinished")
    if is_private or settings.is_private(path):
        private.make_file(unfinished)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with unfinished.open("wb") as file:
            if path.exists():  # A file that was kept private stays so.
                shutil.copymode(path, unfinished)
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
