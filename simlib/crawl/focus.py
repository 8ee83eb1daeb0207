"""Scores fetched pages, and the links on them, by how near they lie to the topic of some example documents."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from simlib.crawl.fetch_results import LinkScores, Outlink
from simlib.crawl.focus_learning import TopicLearner, split_bags
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.text.bags import Bags, count_words
from simlib.text.segmenting import Lexicon
from simlib.text.words import split_words

__all__ = ["MAX_OFF_TOPIC_HOPS", "FetchedPage", "Focus", "Outlink"]

MAX_OFF_TOPIC_HOPS = 3  # a home page, a section's front and one of its listings may all be about everything
MAX_EXAMPLES = 200  # more say nothing new about one topic, and slow every refit
MAX_CHARACTERS = 30_000  # of a page or an example; its subject is plain by then
MAX_LINK_CHARACTERS = 300
# A page is on the topic if its cosine stands out from the crawl's usual one, or is high in itself: a whole site may be.
# Both are low, since a page wrongly taken to be off it may hide others, and one wrongly on it costs a few requests.
STANDING_OUT, HIGH = 0.02, 0.05

PAGE_POWER = 0.6  # that a page is on the topic matters more than how much so
ANCHOR_SCALE = 4 / 3  # brings the merit of an anchor text to that of the page that it links to
USUAL_LINKS, FEW_LINKS = 30, 5  # a page that links to everything says little about each link

_JOINERS = str.maketrans("-_+./", "     ")


class FetchedPage(NamedTuple):
    url: str
    title: str
    text: str
    links: Sequence[Outlink]


class Focus:
    """Scores pages and links for a focused crawl.

    Its memory is bounded, and nothing of it needs storing: a resumed crawl learns its site again.
    """

    def __init__(self, examples: Sequence[str], background: Sequence[str], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        spread = np.linspace(0, len(examples) - 1, min(len(examples), MAX_EXAMPLES)).round().astype(int)
        texts = (examples[at][:MAX_CHARACTERS] for at in spread)
        if not (bags := [bag for bag in split_bags(self._bags(texts)) if len(bag.hashes)]):
            raise SimlibError("the examples of the focus have no words in them; give a few documents on the topic")
        self._learner = TopicLearner(bags, split_bags(self._bags(background)))

    def judge(self, pages: Sequence[FetchedPage]) -> list[LinkScores]:
        """Learn from these pages, and return the scores of each one and of its links."""
        bags = self._bags(map(_page_text, pages))
        self._learner.see([bag for bag in split_bags(bags) if len(bag.hashes)])
        relevances = self._learner.topic.cosines(bags).tolist()
        return [self._score_page(page.links, relevance) for page, relevance in zip(pages, relevances, strict=True)]

    def score_anchors(self, links: Sequence[Outlink]) -> Array:
        """Return the merit that each link's anchor text and URL promise, by the topic as it is now."""
        cosines = self._cosines(text for link in links for text in (link.anchor, _path(link.url)))
        return ANCHOR_SCALE * _signed_sqrt(cosines.reshape(-1, 2).mean(axis=1))

    def _score_page(self, links: Sequence[Outlink], relevance: float) -> LinkScores:
        usual, attention = self._learner.usual, (USUAL_LINKS / (len(links) + FEW_LINKS)) ** 0.5
        contexts = attention * _signed_sqrt(self._cosines(link.context for link in links))
        on_topic, merit = relevance >= min(usual + STANDING_OUT, HIGH), max(relevance - usual, 0) ** PAGE_POWER
        return LinkScores(contexts.tolist(), on_topic, merit, self.score_anchors(links).tolist(), relevance)

    def _cosines(self, texts: Iterable[str]) -> Array:
        return self._learner.topic.cosines(self._bags(text[:MAX_LINK_CHARACTERS] for text in texts))

    def _bags(self, texts: Iterable[str]) -> Bags:
        batch = split_words([text.encode(errors="replace") for text in texts], self._lexicon)
        return count_words(batch.words.hashes, batch.bounds)


def _signed_sqrt(cosines: Array) -> Array:
    """Return signed square roots.

    In a few words, a rare one that leans to the topic says nearly as much as one of its commonest.
    """
    return np.asarray(np.sign(cosines) * np.sqrt(np.abs(cosines)))


def _page_text(page: FetchedPage) -> str:
    """Return the text by which a page is scored.

    A listing is about what its links say. With the path, the words of the site's URLs are learnt too.
    """
    anchors = "\n\n".join(link.anchor for link in page.links)
    parts = _path(page.url), page.title, page.text[:MAX_CHARACTERS], anchors * (len(anchors) > len(page.text))
    return "\n\n".join(parts)[:MAX_CHARACTERS]


def _path(url: str) -> str:
    return unquote("".join(url.split("/", 3)[3:])).translate(_JOINERS)
