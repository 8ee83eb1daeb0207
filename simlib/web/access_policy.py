"""Limits the files, hosts and HDFS paths that a form may name. The operator sets the limits, never the form."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from simlib.document import Document, Problem
from simlib.errors import SimlibError
from simlib.readers.folders import walk_files

HDFS = "hdfs://"
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,99}")


@dataclass(frozen=True)
class AccessPolicy:
    inbox: Path | None = None
    """Where a relative path starts."""
    drop_folders: Mapping[Path, str | None] = field(default_factory=dict)
    """Each folder, with the collection in which its files are stored."""
    results: Path | None = None
    hdfs_folder: str | None = None
    """Such as /simlib, on the cluster's own HDFS."""
    private_hosts: Sequence[str] = ()
    """Each with its port, unless that is the scheme's own."""

    def path(self, given: str) -> Path:
        """Return the path of a file or folder in the inbox or a drop folder. Refuse it if any link leads outside."""
        folders = [*filter(None, [self.inbox]), *self.drop_folders]
        path = Path(os.path.abspath((self.inbox or Path("/")) / given.strip()))  # noqa: PTH100 - ids keep symbolic links
        roots = [folder.resolve() for folder in folders]

        def is_inside(file: Path) -> bool:
            return "\0" not in given and any(Path(os.path.realpath(file)).is_relative_to(root) for root in roots)

        # The same answer whether it exists or not, so that the form tells nothing of other folders.
        if not is_inside(path) or not all(is_inside(file) for file, _ in walk_files(path)):
            where = ", ".join(map(str, folders)) or "there are none"
            raise SimlibError(f"{given!r} leads outside the inbox and the drop folders ({where}); put it in one")
        if not path.exists():
            raise SimlibError(f"{path} does not exist")
        return path

    def find_collection(self, path: Path) -> str | None:
        """Return the collection of the drop folder that contains `path`."""
        return next((name for folder, name in self.drop_folders.items() if path.is_relative_to(folder)), None)

    def input(self, given: str) -> str:
        """Return the local or HDFS path of a cluster job's input, if a form may name it."""
        return self._on_hdfs(given) if given.strip().startswith(HDFS) else str(self.path(given))

    def output(self, given: str) -> str:
        """Return the folder for a cluster job's output, given a place on HDFS or a plain name among the results."""
        if (name := given.strip()).startswith(HDFS):
            return self._on_hdfs(name)
        if not self.results:
            raise SimlibError(f"no local folder is set for results; give a place under {HDFS}{self.hdfs_folder}")
        if not _PLAIN_NAME.fullmatch(name):
            raise SimlibError(f"name the folder of results with letters, digits and ._- only, not {given!r}")
        return str(self.results / name)

    def fetch(self, given: str) -> Iterator[Document | Problem]:
        from simlib.fetching.urls import normalise, url_host
        from simlib.readers.web import fetch

        url = normalise(given.strip())
        allowed = url is not None and url_host(url) in [host.lower() for host in self.private_hosts]
        return fetch(url or given, allow_private=allowed)

    def _on_hdfs(self, given: str) -> str:
        path = PurePosixPath(given.strip().removeprefix(HDFS))  # With a host in it, this is a relative path.
        if not self.hdfs_folder or ".." in path.parts or not path.is_relative_to(PurePosixPath("/", self.hdfs_folder)):
            raise SimlibError(f"{given!r} is not under {HDFS}{self.hdfs_folder or ''}, the folder that forms may use")
        return f"{HDFS}{path}"
