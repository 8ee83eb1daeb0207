"""Creates files and folders that only their owner can open, whatever the umask."""

import stat
from contextlib import suppress
from pathlib import Path

FILE_MODE, FOLDER_MODE = 0o600, 0o700


def make_folder(folder: Path) -> None:
    """Create the folder and its missing parents. Those that exist keep their mode."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_folder(folder.parent)
        folder.mkdir(FOLDER_MODE, exist_ok=True)


def make_file(path: Path) -> None:
    """Create an empty file and its folder. A file that exists is not opened."""
    make_folder(path.parent)
    with suppress(FileExistsError):
        path.touch(FILE_MODE, exist_ok=False)


def restrict(path: Path) -> None:
    """Leave only the owner's access to a path that all accounts can use.

    One that is open only to its group was shared on purpose, and stays so. So does a sticky folder, such as /tmp.
    """
    with suppress(OSError):  # It may be missing, or not ours to change.
        if (mode := path.stat().st_mode) & stat.S_IRWXO and not mode & stat.S_ISVTX:
            path.chmod(mode & stat.S_IRWXU)
