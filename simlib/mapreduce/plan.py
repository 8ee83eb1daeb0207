"""What the driver tells every task of a run."""

import zlib
from pathlib import Path

import msgspec
import numpy as np

from simlib.duplicates.method import Method, make_method
from simlib.errors import SimlibError
from simlib.language.folding import unpack_folding
from simlib.readers.options import ReadOptions
from simlib.text.terms import Language

PACKAGE = Path(__file__).parents[1]


def code_id() -> str:
    """Return a checksum of simlib's source. It changes with any edit, which a version number does not."""
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sorted(PACKAGE.rglob('*.py')))):08x}"


class JobPlan(msgspec.Struct, frozen=True):
    reading: ReadOptions
    folding: bytes
    """The driver's table, packed, so that all workers fold alike."""
    results: str
    """The folder that tasks write their parts into."""
    partitions: int = 1
    method: tuple[str, float] = ("", 0)
    """Of `dedup`: its name and threshold."""
    features: bytes = b""
    """Of `dedup`: the method's table of words, if it has one."""
    category: tuple[str, bytes] | None = None
    """Of `dedup`: the only category to compare, and the classifier that tells it."""
    terms: bytes = b""
    """Of `backfill`: the driver's table. A task on YARN has no home to cache one in, and would build it each time."""
    hot: bytes = b""
    """Of `backfill`: the store's hot shingles."""
    now: int = 0
    """Of `backfill`: the moment of a document that has no date."""
    code: str = msgspec.field(default_factory=code_id)

    def language(self) -> Language:
        return Language(unpack_folding(self.folding), np.frombuffer(self.terms, "<i8").reshape(-1, 2).copy())

    def dedup_method(self) -> Method:
        features = np.frombuffer(self.features, "<i8").reshape(-1, 2).copy() if self.features else None
        return make_method(*self.method, features)


def read_plan(path: Path) -> JobPlan:
    """Read the driver's plan. Raises SimlibError if this worker's simlib is not the driver's."""
    plan = msgspec.msgpack.decode(path.read_bytes(), type=JobPlan)
    if plan.code != code_id():
        raise SimlibError("this worker's simlib differs from the driver's; run `simlib pack-workers` again")
    return plan
