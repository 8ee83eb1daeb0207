"""Reads the examples that `--focus` names, and builds a `Focus` from them."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from simlib.chinese import is_chinese
from simlib.crawl.focus import Focus
from simlib.document import Document, Problem
from simlib.errors import SimlibError
from simlib.language.lexicon import load_lexicon
from simlib.readers.formats import FORMATS, format_of
from simlib.readers.paths import read
from simlib.sample import SAMPLE

BUILT_IN = ("commerce",)
BACKGROUND = (SAMPLE / "background.jsonl", SAMPLE / "fields.jsonl")


def read_examples(
    path_or_name: str | os.PathLike[str], on_problem: Callable[[Problem], None] = lambda _: None
) -> list[str]:
    """Return the texts in a file or folder, or those of a built-in focus where no such path exists.

    An example that can't be read is an error: without it the crawl would follow another topic than was meant. Files of
    kinds that the reader does not know are not taken for examples, and `on_problem` is told of each.
    """
    name = os.fspath(path_or_name)
    is_built_in = name in BUILT_IN and not Path(name).exists()
    try:
        items = read([SAMPLE / f"{name}.jsonl" if is_built_in else name])
    except SimlibError as error:
        raise SimlibError(f"--focus: {error}; give a file or folder of examples, or {' or '.join(BUILT_IN)}") from None
    texts, passed_over = [], []
    for item in items:
        if isinstance(item, Problem) and item.lost:
            if format_of(Path(item.file).name) in FORMATS:
                raise SimlibError(f"--focus: {item}; mend or remove this example")
            passed_over.append(item)
        if isinstance(item, Document) and any(map(str.isalpha, item.text)):
            texts.append(item.text)
    if not texts:
        why = f" ({passed_over[0]})" if passed_over else ""
        raise SimlibError(f"--focus: {name} holds no text{why}; give a few documents on the topic")
    for problem in passed_over:
        on_problem(replace(problem, cause=f"left out of the focus: {problem.cause}", why=None))
    return texts


def build_focus(examples: Sequence[str]) -> Focus:
    """Build the scorer of a focused crawl from example texts."""
    # Against a background in another language, every word of the examples' own would seem to be the topic's.
    scripts = set(map(is_chinese, examples))
    background = (item.text for item in read(BACKGROUND) if isinstance(item, Document))
    return Focus(examples, [text for text in background if is_chinese(text) in scripts], load_lexicon())
