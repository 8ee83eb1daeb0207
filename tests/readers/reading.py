"""Short ways to write a file and read it back."""

from simlib.document import Document, Problem
from simlib.readers.options import ReadOptions
from simlib.readers.paths import read


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def items(path, **options):
    return list(read([path], ReadOptions(**options)))


def split(path, **options):
    """The documents, and the problems."""
    found = items(path, **options)
    return [item for item in found if isinstance(item, Document)], [item for item in found if isinstance(item, Problem)]


def documents(path, **options):
    found, problems = split(path, **options)
    assert problems == []
    return found


def texts(path, **options):
    return [document.text for document in documents(path, **options)]


def refusal(path, **options):
    """The one problem of a file that gave no document."""
    (problem,) = items(path, **options)
    assert isinstance(problem, Problem)
    assert problem.lost
    return problem
