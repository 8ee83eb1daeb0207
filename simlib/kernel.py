"""How the loops that touch every character are compiled and spread over the cores."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

signed = cast(Callable[[Any], int], np.int64)
"""Makes a plain integer of an unsigned one; and of a constant, for which numba would compile a callee anew."""

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def kernel(function: Function) -> Function:
    """Compile on first use, keep the machine code on disk, and run without the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # Where no folder is writable, each process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A step of a kernel that is too short to be worth a call."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))


def distinct(ordered: Array) -> Array:
    """A sorted array without its repeats. `np.unique` would sort or hash it again."""
    new = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=new[1:])
    return ordered[new]


@kernel
def order_of(values: Array) -> Array:
    """A stable `argsort`, compiled once for all the kernels that sort."""
    return np.argsort(values, kind="mergesort")


@inlined
def root_of(parents: Array, node: int) -> int:
    """The root of a node in a forest of disjoint sets, whose path it shortens."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
