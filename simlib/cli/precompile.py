"""Compiles ahead of time the kernels that the demo's own check does not use."""

from simlib.classify.classifier import Classifier
from simlib.corpus import Corpus
from simlib.crawl.focus import FetchedPage, Outlink
from simlib.crawl.focus_examples import build_focus
from simlib.duplicates.dedup import dedup
from simlib.store.merging import FAN_IN


def compile_rare_paths() -> None:
    """Go through hot keys, merging and the other jobs in miniature, so that none stops halfway to compile."""
    text = " ".join(f"word{number}" for number in range(40))
    with Corpus.open("sqlite:///:memory:") as corpus:
        corpus.index.cap = 1
        for batch in range(FAN_IN + 1):
            corpus.ingest({"id": f"{batch}-{copy}", "text": text} for copy in range(2))
        corpus.check(text)
        corpus.related(text, level=1)
        dedup([text, text], against=corpus)
    examples = [{"text": f"{word} {number}", "label": word} for word in ("one", "two") for number in range(3)]
    for classifier in (Classifier.train(examples), Classifier.train(examples, method="combined")):
        list(classifier.predict("one"))
    build_focus(["market price"]).judge([FetchedPage("http://a/", "", "trade", [Outlink("http://a/b", "bank", "")])])
