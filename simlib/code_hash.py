"""Hashes a function together with everything that it uses, to key caches of what that function produces."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from hashlib import sha256
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def code_hash(function: Callable[..., Any]) -> str:
    """Return a hash of the function's code and of the constants, classes and functions that it reaches in its package.

    It covers the loaded objects, not their files. So comments, line numbers and unused code do not count, and a
    process that outlives an upgrade still gets the hash of the code that it runs. Closure variables are not covered.
    """
    package = function.__module__.partition(".")[0]
    seen: dict[int, int] = {}
    labels: list[str] = []
    waiting: list[Any] = [function]
    while waiting:
        value = waiting.pop()
        if type(value) in (str, int, float):  # Most values; this halves the time.
            labels.append(repr(value))
        elif callable(value) and id(value) in seen:
            labels.append(f"again {seen[id(value)]}")
        else:
            if callable(value):
                seen[id(value)] = len(seen)
            label, parts = _describe(value, package)
            labels.append(f"{label} {len(parts)}")
            waiting += parts
    return sha256("\n".join(labels).encode()).hexdigest()[:16]


def _describe(value: Any, package: str) -> tuple[str, list[Any]]:
    """Return a label for the value that is the same in every process, and the further values that it depends on."""
    match value:
        case CodeType():
            names = value.co_names, value.co_varnames, value.co_argcount
            return f"{value.co_code.hex()} {value.co_exceptiontable.hex()} {names}", list(value.co_consts)
        case np.ndarray():
            return f"{value.dtype} {value.shape} {sha256(value.tobytes()).hexdigest()}", []
        case tuple() | list():
            return type(value).__name__, list(value)
        case dict():
            return "dict", list(value.items())
        case set() | frozenset():
            return "set", sorted(value, key=repr)
        case re.Pattern():
            return "pattern", [value.pattern, value.flags]
        case ModuleType():
            return value.__name__, []
        case property():
            return "property", [value.fget]
        case cached_property():
            return "property", [value.func]
        case staticmethod() | classmethod():
            return "method", [value.__func__]
    if not hasattr(value, "__qualname__"):
        return repr(value), []
    module = getattr(value, "__module__", None) or ""
    label = f"{module}.{value.__qualname__}"
    if module.partition(".")[0] != package:
        return label, []
    if isinstance(value, type):
        members = {name: member for name, member in vars(value).items() if _is_code_or_fields(name, member)}
        return label, [members]
    if hasattr(value, "__wrapped__"):  # a numba dispatcher, or a decorator such as `cache`
        return label, [value.__wrapped__, getattr(value, "targetoptions", None)]
    return label, [value.__code__, value.__defaults__, value.__kwdefaults__, *_globals_used(value, package)]


def _is_code_or_fields(name: str, member: Any) -> bool:
    is_method = isinstance(member, FunctionType | property | cached_property | classmethod | staticmethod)
    return is_method or name in ("_fields", "_field_defaults") or name.isupper()


def _globals_used(function: FunctionType, package: str) -> Iterator[Any]:
    """Yield the globals that the function names, and what it names in those that are modules of the package."""
    names = list(dict.fromkeys(_names_in(function.__code__)))
    scopes = [function.__globals__]
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            is_own_module = isinstance(value, ModuleType) and value.__name__.partition(".")[0] == package
            if is_own_module and not any(vars(value) is known for known in scopes):
                scopes.append(vars(value))
            yield value


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
