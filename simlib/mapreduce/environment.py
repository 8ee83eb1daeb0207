"""Packs the workers' Python into one archive: this interpreter, simlib with its compiled kernels, and what simlib
needs.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution
from importlib.util import cache_from_source
from pathlib import Path

from simlib.errors import SimlibError
from simlib.mapreduce.plan import PACKAGE, code_id

LAUNCHER = Path(__file__).with_name("python.sh")
UNUSED = ("site-packages", "dist-packages", "test", "idlelib", "tkinter", "turtledemo", "ensurepip", "config-")
"""Folders of the standard library that no worker reads."""
# Packages' own tests, sources for compilers, stubs and optimised bytecode: over a third of all files. A node pays for
# each, since YARN without its native library starts a `chmod` for every file that it unpacks.
UNREAD = re.compile(r"/tests(/|$)|\.(opt-\d\.pyc|pyi|pxd|pxi|pyx|h|c|cc|cpp)$")
# Shared libraries that belong to the system, and must match its loader.
SYSTEM_LIBRARIES = ("libc.", "libm.", "libdl.", "libpthread.", "librt.", "libutil.", "libresolv.", "ld-")
COMPRESSION = 1  # A higher level takes three times as long, for a tenth less.
_WARM_UP = """
import simlib
rows = [{"id": id, "text": " ".join(map(str, range(40)))} for id in range(20)]
for method in ("jaccard", "paragraphs"):
    simlib.dedup(rows, method=method)
simlib.Corpus.open("sqlite:///:memory:").ingest(rows)
"""


def pack_workers(archive: Path, overwrite: bool = False) -> None:
    """Write the archive. It runs on any Linux of this machine's architecture whose C library is no older."""
    if sys.platform != "linux":
        raise SimlibError("the archive holds this machine's Python, so make it on Linux, as the workers run")
    if archive.exists() and not overwrite:
        raise SimlibError(f"{archive} exists; choose another name, or pass --overwrite")
    files = {**dict(_interpreter_files()), **dict(_package_files())}
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=archive.parent) as name:
        folder = Path(name).absolute()
        shutil.copytree(PACKAGE, folder / "own/simlib")
        _compile_kernels(folder / "own")
        (folder / "python").write_text(LAUNCHER.read_text().replace("@ID@", code_id()))
        (folder / "python").chmod(0o755)
        with tarfile.open(folder / "archive", "w:gz", compresslevel=COMPRESSION, dereference=True) as packed:
            for own in ("python", "own"):
                packed.add(folder / own, own)
            for inside, path in files.items():
                packed.add(path, inside, filter=lambda member: None if UNREAD.search(member.name) else member)
        (folder / "archive").replace(archive)


def _compile_kernels(folder: Path) -> None:
    """Compile the kernels into the copy's own `__pycache__` folders, where numba looks first."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "PYTHONDONT"))}
    if not (folder / "simlib/sql").exists():  # In a checkout it lies beside the package.
        shutil.copytree(PACKAGE.parent / "sql", folder / "simlib/sql")
    done = subprocess.run([sys.executable, "-c", _WARM_UP], cwd=folder, env=inherited, capture_output=True, text=True)
    if done.returncode:
        raise SimlibError(f"the kernels could not be compiled: {done.stderr.strip().splitlines()[-1:]}")


def _interpreter_files() -> Iterator[tuple[str, Path]]:
    program, library = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    yield "bin/python", program
    for path in library.iterdir():
        if not path.name.startswith(UNUSED) and path.exists():
            yield f"{sys.platlibdir}/{library.name}/{path.name}", path
    linked = subprocess.run(["ldd", program, *library.glob("lib-dynload/*.so")], capture_output=True, text=True)
    for name, _, target in (line.strip().partition(" => ") for line in linked.stdout.splitlines()):
        if target.startswith("/") and not Path(name).name.startswith(SYSTEM_LIBRARIES):
            yield f"shared/{name}", Path(target.rpartition(" (")[0])


def _package_files() -> Iterator[tuple[str, Path]]:
    for package in _required_packages():
        if package.files is None:
            raise SimlibError(f"{package.name} does not list its files; install simlib with pip, in a venv of its own")
        for file in package.files:
            if file.parts[0] != ".." and (path := Path(str(file.locate()))).is_file():
                yield f"packages/{file}", path
                if path.suffix == ".py" and (compiled := Path(cache_from_source(str(path)))).exists():
                    yield f"packages/{file.parent / '__pycache__' / compiled.name}", compiled


def _required_packages() -> list[Distribution]:
    """Return all that `simlib[hadoop]` needs, as installed here. Spark brings pyspark to its workers itself."""
    try:
        from packaging.requirements import Requirement

        found, waiting = dict[tuple[str, str], Distribution](), [("simlib", "hadoop")]
        while waiting:
            if (wanted := waiting.pop()) not in found:
                found[wanted] = package = distribution(wanted[0])
                for needed in map(Requirement, package.requires or []):
                    if not needed.marker or needed.marker.evaluate({"extra": wanted[1]}):
                        waiting += [(needed.name, extra) for extra in needed.extras or [""]]
    except ImportError as error:
        raise SimlibError(f"pack-workers needs an extra ({error}): pip install 'simlib[hadoop]'") from None
    return [package for (name, _), package in found.items() if name != "simlib"]
