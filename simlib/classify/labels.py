"""Finds each example's label, in its row or in its folder's name."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from simlib.document import STDIN, Document, Problem
from simlib.errors import SimlibError
from simlib.progress import Progress
from simlib.readers.folders import IGNORED_PREFIXES
from simlib.readers.formats import is_clutter
from simlib.readers.inputs import Inputs, read_inputs
from simlib.readers.options import ReadOptions
from simlib.readers.paths import printable_path

OnProblem = Callable[[Problem], None]
HOW_TO_LABEL = "give each row a `label` (--label-column names another column), or put the files in one folder per class"


def label_key(label: str) -> str:
    """Return a key that is equal for labels that differ only in case, width or spaces."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def read_labelled(given: Inputs, options: ReadOptions, on_problem: OnProblem, progress: Progress) -> Iterator[Document]:
    """Return the documents in `given` that have a label, with files labelled by their folders."""
    paths: list[os.PathLike[str]] = []

    def noted(items: Iterable[object]) -> Iterator[object]:
        for item in items:
            if isinstance(item, os.PathLike):
                paths.append(item)
            yield item

    if isinstance(given, str | os.PathLike):
        given = [Path(given)]
    items = noted(given) if isinstance(given, Iterable) and not isinstance(given, Mapping) else given
    return _keep_labelled(label_by_folder(read_inputs(cast(Inputs, items), options, progress), paths), on_problem)


def label_by_folder(
    items: Iterable[Document | Problem], paths: Sequence[str | os.PathLike[str]]
) -> Iterator[Document | Problem]:
    """Label each document that is a whole file, and was read from one of `paths`.

    A folder's subfolders are classes. But the folder is itself a class if it has none, or if it holds files of its own
    and is one of several. A file that is named by itself is of the class of the folder that it is in.
    """

    @cache
    def roots(count: int) -> set[Path]:
        return {Path(path) for path in paths if path != STDIN}

    @cache
    def is_class(root: Path) -> bool:
        inside = [path for path in root.iterdir() if not path.name.startswith(IGNORED_PREFIXES)]
        files = [path for path in inside if not path.is_dir()]
        return len(files) == len(inside) or (len(paths) > 1 and not all(map(is_clutter, files)))

    def find_label(file: Path) -> str | None:
        if file in roots(len(paths)):
            return _name(file.parent)
        for root in file.parents:
            if root in roots(len(paths)):
                return _name(root) if is_class(root) else next(iter(file.parent.relative_to(root).parts), None)
        return None

    for item in items:
        if isinstance(item, Document) and item.label is None and item.file not in (None, STDIN) and item.line is None:
            item = replace(item, label=find_label(Path(str(item.file))))
        yield item


def _name(folder: Path) -> str:
    return printable_path(Path(os.path.abspath(folder)).name)  # noqa: PTH100


def _keep_labelled(items: Iterable[Document | Problem], on_problem: OnProblem) -> Iterator[Document]:
    """Yield the documents that have a label. The others are problems, unless none has one: that is said once."""
    waiting: list[Problem] | None = []
    for item in items:
        if isinstance(item, Problem):
            on_problem(item)
        elif item.label and not item.label.isspace():
            for problem in waiting or ():
                on_problem(problem)
            waiting = None
            yield item
        else:
            advice = "move it into its class's folder" if item.line is None else "give it one"
            cause = f"has no label, and was left out; {advice}"
            problem = Problem(item.file or "rows", item.line, cause, id=item.id, collection=item.collection)
            (on_problem if waiting is None else waiting.append)(problem)
    if waiting is not None:
        raise SimlibError(f"{'no document has a label' if waiting else 'there are no documents'}; {HOW_TO_LABEL}")
