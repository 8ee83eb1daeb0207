"""What `--focus` names → the judge of a focused crawl."""

import os
from collections.abc import Sequence
from pathlib import Path

from simlib.crawl.focus import Focus
from simlib.model import Document, SimlibError
from simlib.pipeline.lexicon import lexicon_of
from simlib.read.inputs import read


def examples_in(path_or_name: str | os.PathLike[str]) -> list[str]:
    texts = [item.text for item in read([Path(path_or_name)]) if isinstance(item, Document)]
    if not texts:
        raise SimlibError(f"--focus: {path_or_name} holds no example documents")
    return texts


def focus_of(examples: Sequence[str]) -> Focus:
    return Focus(examples, [], lexicon_of())
