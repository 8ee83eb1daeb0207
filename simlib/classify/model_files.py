"""Reads and writes the files of trained models."""

import os
from pathlib import Path

from simlib import settings
from simlib.classify.serialization import SIGNATURE
from simlib.errors import SimlibError
from simlib.files import write_atomically

ModelPath = str | os.PathLike[str] | None
"""A model's file; None for the current model."""


def model_path(place: ModelPath) -> Path:
    return settings.home() / "classifier.model" if place is None else Path(place)


def previous_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.previous{path.suffix}")


def read_model(place: ModelPath) -> bytes:
    path = model_path(place)
    try:
        with path.open("rb") as file:
            start = file.peek(len(SIGNATURE))
            return file.read() if start.startswith(SIGNATURE) else start  # Some other file may be of any size.
    except FileNotFoundError:
        cause = "there is no model yet" if place is None else f"the model {path} does not exist"
        raise SimlibError(f"{cause}; make one from labelled examples with `simlib classify train PATH`") from None
    except OSError as error:
        raise SimlibError(f"can't read the model {path}: {error.strerror}") from None


def check_destination(place: ModelPath) -> None:
    """Refuse a path that holds something other than a model.

    `train --out a.csv b.csv`, meant as two inputs, must not overwrite the first.
    """
    path = model_path(place)
    if path.is_dir():
        raise SimlibError(f"a model is one file, and {path} is a folder; name a file in it")
    for taken in (path, previous_path(path)) if place is not None and path.exists() else ():
        if taken.exists() and not (taken.is_file() and SIGNATURE.startswith(read_model(taken)[: len(SIGNATURE)])):
            raise SimlibError(f"{taken} exists and is not a simlib model; choose another name for the model")


def write_model(data: bytes, place: ModelPath) -> Path:
    """Write a model and return its path.

    Readers see the old model or the new, never neither. The old one stays beside it.
    """
    check_destination(place)
    path = model_path(place)
    try:
        old = path.read_bytes() if path.exists() else b""
        if old != data:
            if old:
                write_atomically(previous_path(path), [old])
            write_atomically(path, [data])
    except OSError as error:
        raise SimlibError(f"can't write the model {path}: {error.strerror}") from None
    return path
