"""Judges fetched pages, and the links on them, by how near they lie to the topic of some example documents."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

import numpy as np

from simlib.crawl.focus_learning import Learner, split
from simlib.kernel import Array
from simlib.model import SimlibError
from simlib.text.bags import Bags, bags_of
from simlib.text.segmenting import Lexicon
from simlib.text.words import cut

OFF_TOPIC_HOPS = 3  # a home page, a section's front and one of its listings may all be about everything
ROUND = 4  # URLs chosen at once; larger rounds act on stale priorities
MOST_EXAMPLES = 200  # more say nothing new about one topic, and slow every lesson
MOST_CHARACTERS = 30_000  # of a page or an example; its subject is plain by then
MOST_LINK_CHARACTERS = 300
# A page is on the topic if its cosine stands out from the crawl's usual one, or is high in itself: a whole site may be.
# Both are low, since a page wrongly taken to be off it may hide others, and one wrongly on it costs a few requests.
STANDING_OUT, HIGH = 0.02, 0.05

# A link's gain, chosen by the mean recall over many topics and starts.
PAGE, CONTEXT, NAME = 6.4, 15.0, 21.0
PAGE_POWER = 0.6  # that a page is on the topic matters more than how much so
USUAL_LINKS, FEW_LINKS = 30, 5  # a page that links to everything says little about each link
DOUBT = 0.6  # linkers of no gain that every URL starts with, so that several good links beat one

Number = TypeVar("Number", float, Array)
_JOINERS = str.maketrans("-_+./", "     ")


class Outlink(NamedTuple):
    url: str
    anchor: str
    context: str


class Seen(NamedTuple):
    url: str
    title: str
    text: str
    links: Sequence[Outlink]


class Judged(NamedTuple):
    relevance: float
    """The cosine of the page and the topic."""
    on_topic: bool
    gains: Array
    """One for each link, to be added to the other gains of its target."""


def priority(gain_sum: Number, linkers: Number) -> Number:
    """Highest first. A mean, since a sum would favour what every page links to."""
    return gain_sum / (linkers + DOUBT)


class Focus:
    """Its memory is bounded, and nothing of it needs storing: a resumed crawl learns its site again."""

    def __init__(self, examples: Sequence[str], background: Sequence[str], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        spread = np.linspace(0, len(examples) - 1, min(len(examples), MOST_EXAMPLES)).round().astype(int)
        bags = [bag for bag in split(self._bags(examples[at][:MOST_CHARACTERS] for at in spread)) if len(bag.hashes)]
        if not bags:
            raise SimlibError("the examples of the focus have no words in them; give a few documents on the topic")
        self._learner = Learner(bags, split(self._bags(background)))

    def judge(self, pages: Sequence[Seen]) -> list[Judged]:
        bags = self._bags(map(_wording, pages))
        self._learner.see([bag for bag in split(bags) if len(bag.hashes)])
        relevances = self._learner.topic.cosines(bags).tolist()
        least = min(self._learner.usual + STANDING_OUT, HIGH)
        return [
            Judged(relevance, relevance >= least, self._gains(page.links, relevance))
            for page, relevance in zip(pages, relevances, strict=True)
        ]

    def _gains(self, links: Sequence[Outlink], relevance: float) -> Array:
        texts = (text[:MOST_LINK_CHARACTERS] for link in links for text in (link.anchor, _path(link.url), link.context))
        anchors, paths, contexts = self._learner.topic.cosines(self._bags(texts)).reshape(-1, 3).T
        page = max(relevance - self._learner.usual, 0) ** PAGE_POWER
        attention = (USUAL_LINKS / (len(links) + FEW_LINKS)) ** 0.5
        return np.asarray(attention * (PAGE * page + CONTEXT * contexts) + NAME * (anchors + paths) / 2)

    def _bags(self, texts: Iterable[str]) -> Bags:
        batch = cut([text.encode(errors="replace") for text in texts], self._lexicon)
        return bags_of(batch.words.hashes, batch.bounds)


def _wording(page: Seen) -> str:
    """A listing is about what its links say. With the path, the words of the site's URLs are learnt too."""
    anchors = "\n\n".join(link.anchor for link in page.links)
    parts = _path(page.url), page.title, page.text[:MOST_CHARACTERS], anchors * (len(anchors) > len(page.text))
    return "\n\n".join(parts)[:MOST_CHARACTERS]


def _path(url: str) -> str:
    return unquote("".join(url.split("/", 3)[3:])).translate(_JOINERS)
