"""Loads what a server's first requests would otherwise wait for."""

from simlib.corpus import Corpus
from simlib.readers.formats import FORMATS
from simlib.sample import SAMPLE


def warm_kernels() -> None:
    """Load the kernels by running the demo's job on a scratch store, with a hot key, which has kernels of its own."""
    common = " ".join(f"word{number}" for number in range(40))
    with Corpus.open("sqlite:///:memory:") as scratch:
        scratch.ingest(SAMPLE / "archive.jsonl")
        scratch.ingest({"id": copy, "text": common} for copy in range(2 * scratch.index.cap))
        list(scratch.check_all([SAMPLE / "drafts.jsonl", {"text": common}]))
        scratch.related({"text": common})


def warm_corpus(corpus: Corpus) -> None:
    corpus.check({"text": "This opens its indexes."}, search_engine=False, embed_first=False)


def warm_reader(corpus: Corpus) -> None:
    for each in FORMATS.values():
        each.load_reader()
    warm_kernels()
    warm_corpus(corpus)
