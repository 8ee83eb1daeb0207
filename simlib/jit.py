"""Compiles and caches the numba kernels, and holds the array routines that they share."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from simlib.code_hash import code_hash

Array = NDArray[Any]
Arrays = TypeVar("Arrays")
Function = TypeVar("Function", bound=Callable[..., Any])

signed = cast(Callable[[Any], int], np.int64)
"""Makes a plain integer of an unsigned one; and of a constant, for which numba would compile a callee anew."""

THREAD_BYTES = 512 << 20  # of address space, for a thread's stack, its heap and its share of a batch
SPARE_ROWS = 1 << 20  # fewer are not worth a copy


def _cores() -> int:
    """Count the usable cores, but no more than there is room for under `ulimit -v`."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    import resource

    cores, (limit, _) = len(os.sched_getaffinity(0)), resource.getrlimit(resource.RLIMIT_AS)
    return cores if limit == resource.RLIM_INFINITY else max(1, min(cores, limit // THREAD_BYTES))


CORES = _cores()


# `_KernelCache` uses numba's private code. Run the tests before raising this; a newer numba only starts more slowly.
KNOWN_NUMBA = numba.version_info.short <= (0, 68)
if KNOWN_NUMBA:
    from llvmlite.binding import parse_assembly, parse_bitcode  # type: ignore[import-untyped]
    from numba.core import environment
    from numba.core.caching import FunctionCache, IndexDataCacheFile
    from numba.core.runtime import rtsys

    _REBUILD = environment._rebuild_env


def _without_imports(module: str, constants: list[Any], name: str) -> Any:
    """Rebuild a kernel's environment without importing numba's own modules, which would bring in scipy.

    Machine code never reads the globals of those modules.
    """
    return _REBUILD(module if module in sys.modules or not module.startswith("numba.") else "numba", constants, name)


class _KernelCache:
    """numba's cache of machine code, keyed by everything that is compiled into a kernel.

    numba's own key is the kernel's file, though constants and callees from other files are compiled in too.
    This cache is also set up only for kernels that are called, and loads them without numba's whole compiler,
    which saves a third of every command's start-up.
    """

    cache_path = None  # A dispatcher's `stats` read it.

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    @cached_property
    def _files(self) -> Any:
        try:
            return FunctionCache(self._dispatcher.py_func)
        except RuntimeError:  # No folder is writable, so each process compiles for itself.
            return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        if not self._files:
            return None
        self._select_file(signature, context.codegen())
        environment._rebuild_env = _without_imports  # Only for this load, which holds numba's one compiler lock.
        try:
            saved = self._files._cache_file.load(self._files._index_key(signature, context.codegen()))
        finally:
            environment._rebuild_env = _REBUILD
        return saved and self._rebuild(context, *saved)

    def _rebuild(self, context: Any, library: Any, function: Any, *rest: Any) -> Any:
        """Load the machine code alone. The bitcode takes longer, and is needed only to compile a caller."""
        name, kind, (machine_code, bitcode) = library
        symbols = function.llvm_func_name, function.llvm_cpython_wrapper_name, function.llvm_cfunc_wrapper_name
        context.codegen()._engine._defined_symbols.update(symbols)  # numba would read them from the bitcode.
        library = name, kind, (machine_code, parse_assembly("").as_bitcode())
        compiled = self._files._impl.rebuild(context, (library, function, *rest))
        compiled.library._get_module_for_linking = cache(lambda: parse_bitcode(bitcode))
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._files:
            kernel_name, code = self._select_file(signature, compiled.codegen)
            with suppress(OSError):  # With a full disk, the next process compiles again.
                for path in Path(self._files.cache_path).glob(f"{kernel_name}-*.nb[ic]"):
                    if code not in path.name:
                        path.unlink(missing_ok=True)
                self._files.save_overload(signature, compiled)

    def _select_file(self, signature: Any, codegen: Any) -> tuple[str, str]:
        """Point numba at the file for this code and these arguments. Return the kernel's name and its code's hash.

        The key is in the file's name, so a stale file is never opened: unpickling it may import a module that is gone.
        """
        function, code = self._dispatcher.py_func, code_hash(self._dispatcher)
        kernel_name = f"{function.__module__}.{function.__name__}.{sys.implementation.cache_tag}"
        target = _layout(signature), codegen.magic_tuple(), numba.config.BOUNDSCHECK, np.__version__
        name = f"{kernel_name}-{code}-{sha256(repr(target).encode()).hexdigest()[:16]}"
        self._files._cache_file = IndexDataCacheFile(self._files.cache_path, name, code)
        return kernel_name, code


def _layout(arguments: Iterable[Any]) -> list[Any]:
    """Describe argument types, with each named tuple's module and field names, which numba's type names leave out."""
    return [
        (getattr(kind, "instance_class", None), getattr(kind, "fields", None), _layout(kind))
        if isinstance(kind, numba.types.BaseTuple)
        else str(kind)
        for kind in arguments
    ]


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    if not KNOWN_NUMBA:
        # numba's own cache notices changes to the kernel's file alone, but names its files after the function.
        function.__qualname__ += f"_{_source_hash(function.__module__.partition('.')[0])}"
        with suppress(RuntimeError):  # No folder is writable.
            return cast(Function, numba.njit(nogil=True, error_model="numpy", cache=True)(function))
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    if KNOWN_NUMBA and not numba.config.DISABLE_JIT:
        compiled._cache = _KernelCache(compiled)
    return cast(Function, compiled)


@cache
def _source_hash(package: str) -> str:
    """Hash a package's whole source. `code_hash` can't serve while a kernel's callees are yet to be defined."""
    paths = sorted(path for folder in sys.modules[package].__path__ for path in Path(folder).rglob("*.py"))
    return sha256(repr([np.__version__, *((path.name, path.read_bytes()) for path in paths)]).encode()).hexdigest()[:16]


def inlined(function: Function) -> Function:
    """Compile a function into each kernel that calls it. Use it for steps too short to be worth a call."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))


def _borrowed(_: Any, kind: Any) -> Any:
    def unowned(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, numba.types.Array):
            owner = context.data_model_manager[kind].get_field_position("meminfo")
            return builder.insert_value(value, value.type.elements[owner](None), owner)
        for at, member in enumerate(kind):
            value = builder.insert_value(value, unowned(context, builder, member, builder.extract_value(value, at)), at)
        return value

    return kind(kind), lambda context, builder, _, arguments: unowned(context, builder, kind, arguments[0])


borrowed: Callable[[Arrays], Arrays] = (lambda arrays: arrays) if numba.config.DISABLE_JIT else intrinsic(_borrowed)
"""Returns views of an array, or of a tuple of them, that numba does not count references to.

Counting is an atomic operation for each array of each call, and would be a third of the aligner's time. The views keep
nothing alive: borrow only a kernel's own arguments, which its caller holds, and do not return a view.
"""


def unique_sorted(ordered: Array) -> Array:
    """Return a sorted array without its repeats. `np.unique` would sort or hash it again."""
    new = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=new[1:])
    return ordered[new]


@kernel
def argsort(values: Array) -> Array:
    """Return a stable `argsort`. It is compiled once for all the kernels that sort."""
    return np.argsort(values, kind="mergesort")


@kernel
def reserve(array: Array, rows: int) -> Array:
    """Return the array if it has at least `rows` rows, or else a longer copy whose new rows are uninitialised."""
    if rows <= len(array):
        return array
    larger = np.empty((rows + len(array),) + array.shape[1:], array.dtype)  # noqa: RUF005 - for numba
    old, new = array.reshape(array.size), larger.reshape(larger.size)
    for at in range(len(old)):
        new[at] = old[at]
    return larger


@kernel
def trim(array: Array, rows: int) -> Array:
    """Return the first rows, as a copy if that frees much.

    A slice keeps all the address space, which `ulimit -v` counts.
    """
    return array[:rows].copy() if len(array) - rows > SPARE_ROWS else array[:rows]


@inlined
def find_root(parents: Array, node: int) -> int:
    """Return a node's root in a union-find forest, halving the path on the way."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@inlined
def popcount(value: np.uint64) -> int:
    """Count the bits that are set. The compiler recognises this idiom, and makes one instruction of it."""
    value -= value >> np.uint64(1) & np.uint64(0x5555555555555555)
    value = (value & np.uint64(0x3333333333333333)) + (value >> np.uint64(2) & np.uint64(0x3333333333333333))
    value = value + (value >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return signed(value * np.uint64(0x0101010101010101) >> np.uint64(56))
