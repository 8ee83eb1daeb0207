"""An upgrade never runs the machine code, or reads the tables, that older source produced."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import simlib

SOURCES = {
    "constants.py": "STEP = 1\nOFFSET = 10\nUNUSED = 0\n",
    "shapes.py": "from typing import NamedTuple\nclass Pair(NamedTuple):\n    left: int\n    right: int\n",
    "steps.py": """
import numpy as np
from simlib.jit import inlined, kernel
from toy import constants
from toy.constants import STEP

WEIGHTS = np.array([100, 200])

@inlined
def stepped(value):
    return value + STEP

@kernel
def shifted(value):
    return stepped(value) + constants.OFFSET + WEIGHTS[0]
""",
    "top.py": """
from simlib.jit import kernel
from toy.steps import shifted

@kernel
def total(pair):
    return shifted(pair.left)
""",
    "run.py": """
from toy.shapes import Pair
from toy.top import total

print(total(Pair(left=1000, right=2000)), "loaded" if total.stats.cache_hits else "compiled")
""",
    "table.py": """
from simlib.cache import cached_bytes
from toy.constants import STEP

def build():
    print("built", end=" ")
    return bytes([STEP])

print(cached_bytes("table", lambda: build())[0])
""",
}
BLOCK_KEYS = """
import numpy as np
from simlib.fingerprint.simhash import block_keys

block_keys(np.uint64(0x123456789ABCDEF), 1, False, keys := np.zeros(3, np.uint64))
print(keys)
"""
FUTURE_NUMBA = """
import numba

numba.version_info = numba.version_info._replace(short=(9, 0))
from simlib.jit import KNOWN_NUMBA

assert not KNOWN_NUMBA
"""
ALL_HASHES = """
import sys
import simlib.cli.precompile, simlib.related.keyword_index, simlib.language.terms
from simlib.code_hash import code_hash

modules = [module for name, module in sorted(sys.modules.items()) if name.startswith("simlib.")]
builders = ("_built", "_rarity_table", "build_table")
for module in modules:
    for name, value in vars(module).items():
        if hasattr(value, "py_func") or name in builders:
            print(name, code_hash(value))
"""


class Install:
    """A folder of source that is edited in place, as by an upgrade, while its caches stay."""

    def __init__(self, folder):
        self.folder = folder

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def run(self, *arguments):
        caches = {"NUMBA_CACHE_DIR": str(self.folder / "kernels"), "XDG_CACHE_HOME": str(self.folder / "tables")}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=self.folder, env=os.environ | caches, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "toy" / name).write_text(source)
    (tmp_path / "toy/__pycache__").touch()  # Python trusts bytecode if an edit keeps the file's size and second.
    return Install(tmp_path)


@pytest.fixture(params=["installed", "future"])
def any_numba(request, toy):
    """A future numba is used through its public interface alone."""
    if request.param == "future":
        (toy.folder / "toy/__init__.py").write_text(FUTURE_NUMBA)


def test_a_changed_constant_in_shingles_recompiles_the_kernels_of_other_files(tmp_path):
    shutil.copytree(Path(simlib.__file__).parent, tmp_path / "simlib", ignore=shutil.ignore_patterns("__pycache__"))
    install, [shingles] = Install(tmp_path), tmp_path.rglob("shingles.py")
    before = install.run("-c", BLOCK_KEYS)
    install.edit(shingles, "np.uint64(29)", "np.uint64(9)")
    with_old_cache = install.run("-c", BLOCK_KEYS)
    shutil.rmtree(tmp_path / "kernels")
    assert before != with_old_cache == install.run("-c", BLOCK_KEYS)


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("constants.py", "STEP = 1", "STEP = 2", 1112),
        ("constants.py", "OFFSET = 10", "OFFSET = 20", 1121),
        ("steps.py", "[100, 200]", "[300, 200]", 1311),
        ("steps.py", "value + STEP", "value - STEP", 1109),
        ("shapes.py", "left: int\n    right: int", "right: int\n    left: int", 1111),
    ],
    ids=["constant", "constant of a module", "array", "inlined callee", "order of an argument's fields"],
)
@pytest.mark.usefixtures("any_numba")
def test_a_kernel_is_recompiled_when_what_it_uses_changes_in_another_file(toy, name, old, new, expected):
    assert toy.run("-m", "toy.run") == "1111 compiled"
    toy.edit(f"toy/{name}", old, new)
    assert toy.run("-m", "toy.run") == f"{expected} compiled"


@pytest.mark.usefixtures("any_numba")
def test_a_kernel_is_compiled_once(toy):
    assert [toy.run("-m", "toy.run") for _ in range(2)] == ["1111 compiled", "1111 loaded"]


def test_comments_and_unused_code_recompile_nothing(toy):
    toy.run("-m", "toy.run")
    toy.edit("toy/constants.py", "UNUSED = 0", "UNUSED = 1")
    toy.edit("toy/top.py", "@kernel", "# A comment.\n@kernel")
    assert toy.run("-m", "toy.run") == "1111 loaded"


def test_every_kernel_and_table_has_the_same_key_in_each_process(tmp_path):
    first, second = (Install(tmp_path).run("-c", ALL_HASHES).splitlines() for _ in range(2))
    assert len(first) > 150 and first == second


def test_kernels_survive_the_move_of_the_modules_that_they_use_and_old_code_is_deleted(toy):
    toy.run("-m", "toy.run")
    for module, user in (("shapes", "run.py"), ("steps", "top.py")):
        (toy.folder / f"toy/{module}.py").rename(toy.folder / f"toy/moved_{module}.py")
        toy.edit(f"toy/{user}", f"toy.{module}", f"toy.moved_{module}")
        assert toy.run("-m", "toy.run") == "1111 compiled"
    assert len(list(toy.folder.rglob("*.total.*.nbc"))) == 1


def test_a_cached_table_is_rebuilt_when_a_constant_of_another_file_or_a_package_of_data_changes(toy):
    assert [toy.run("-m", "toy.table") for _ in range(2)] == ["built 1", "1"]
    toy.edit("toy/constants.py", "STEP = 1", "STEP = 2")
    assert toy.run("-m", "toy.table") == "built 2"
    (toy.folder / "jieba-99.dist-info").mkdir()
    (toy.folder / "jieba-99.dist-info/METADATA").write_text("Name: jieba\nVersion: 99\n")
    assert toy.run("-m", "toy.table") == "built 2"
