"""Chains: the likeliest way in which a document's terms follow a source's, across rewording.

Scores are logarithms of odds, in nats: that the writer followed this source, against writing on its subject alone.
So a shared term earns its surprise, but little if the source is full of it. A term that the source lacks costs a
little, and a leap in the source costs more the further it goes. Sentences may thus be split, merged and moved.
"""

from typing import NamedTuple

import numpy as np

from simlib.align.queries import Queries
from simlib.jit import Array, borrowed, inlined, kernel, signed
from simlib.text.bags import first_row
from simlib.text.terms import NAT
from simlib.text.tokens import HAN

WORD_SLOPE, WORD_BASE, WORD_MISS, FIGURE_MISS = 0.7, 0.5, 0.5, 3.0
HAN_SLOPE, HAN_BASE, HAN_MISS = 0.55, -0.5, 0.1
IN_A_RUN = 0.55  # what is left of the worth of a term that goes on a run, as names and set phrases do
OFF_SUBJECT, SUBJECT_TOKENS = 2.4, 500  # a text on the subject has one token in ten from so long a stretch of source
OPENING, LEAP, BACKWARDS = 13.5, 1.75, 0.8  # costs; a leap's is times the logarithm of its length
LONGEST_LEAP = 100  # tokens. Beyond it a new chain starts.

# These bound the work for each token.
ANCHOR = 13 * NAT // 2  # a commoner term is only looked for where the best chain has got to
MOST_PLACES, MOST_PAIRED = 4, 16  # in the source: for a term alone, and for one with the next
BEHIND, AHEAD, LOOK_BACK = 3, 12, 6
STRETCH = 1 << 19  # tokens chained at a time, at 130 bytes each. A chain ends there, and the next one opens.

_LEAPS = LEAP * np.log(np.arange(1, 2 * LONGEST_LEAP))


class Places(NamedTuple):
    """A hash table of where each of a source's stems stands."""

    stems: Array
    first: Array
    following: Array
    counts: Array
    """How often the stem at a place occurs from there on."""


class Links(NamedTuple):
    """Terms of the document, in its order, each with its place in the source."""

    tokens: Array
    places: Array
    gains: Array
    """What it adds to its chain, less the cost of getting to it. A quotation's exact wording adds nothing."""
    opens: Array
    """Whether it is the first of a chain."""


@inlined
def _slot(stems: Array, first: Array, stem: np.uint64) -> np.uint64:
    slot = first_row(first, stem)
    while first[slot] >= 0 and stems[np.uint64(first[slot])] != stem:
        slot = slot + np.uint64(1) & np.uint64(len(first) - 1)
    return slot


@inlined
def first_place(source: Places, stem: np.uint64) -> int:
    """Or -1."""
    return signed(source.first[_slot(source.stems, source.first, stem)])


@kernel
def places_of(stems: Array) -> Places:
    size = 2
    while size < 2 * len(stems):
        size *= 2
    first, following, counts = (
        np.full(size, -1, np.int32),
        np.empty(len(stems), np.int32),
        np.empty(len(stems), np.int32),
    )
    for place in range(len(stems) - 1, -1, -1):
        slot = _slot(stems, first, stems[place])
        following[place] = later = first[slot]
        first[slot], counts[place] = place, counts[later] + 1 if later >= 0 else 1
    return Places(stems, first, following, counts)


@inlined
def _anchors(stems: Array, at: int, source: Places, place: int, found: Array) -> int:
    """Write the places of a telling term: all, if they are few; else those where the next term follows too."""
    found, count, is_rare = borrowed(found), 0, source.counts[place] <= MOST_PLACES
    if source.counts[place] <= MOST_PAIRED:
        while place >= 0 and count < MOST_PLACES:
            goes_on = at + 1 < len(stems) and place + 1 < len(source.stems) and source.stems[place + 1] == stems[at + 1]
            found[count] = place
            count += is_rare or goes_on
            place = source.following[place]
    return count


@inlined
def _nearby(stem: np.uint64, source: Array, lead: int, latest: int, found: Array) -> int:
    """Write the places of a term about that of the best chain; and the one after `latest`, if it is there."""
    found, count, start, stop = borrowed(found), 0, max(lead - BEHIND, 0), min(lead + AHEAD, len(source))
    for place in range(start, stop):  # With no branch, which the processor could not predict.
        found[np.uint64(count)] = place
        count += (source[np.uint64(place)] == stem) & (count < MOST_PLACES - 1)
    if 0 < latest + 1 < len(source) and not start <= latest + 1 < stop and source[latest + 1] == stem:
        found[count] = latest + 1
        count += 1
    return count


@inlined
def _worth(surprise: int, on_subject: float, is_han: bool) -> float:
    odds = min(surprise / NAT, on_subject)
    return HAN_SLOPE * odds + HAN_BASE if is_han else WORD_SLOPE * odds + WORD_BASE


@kernel
def _room_for_links(most: int) -> Links:
    return Links(
        np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.float32), np.empty(most, np.bool_)
    )


@kernel
def chains_of(query: Queries, first: int, last: int, source: Places) -> Links:
    """The chains, which don't overlap in tokens `first` up to `last`, that together score most."""
    if last - first <= STRETCH:
        return _chains_within(query, first, last, source)
    (tokens, places, gains, opens), count = _room_for_links(last - first), 0
    for start in range(first, last, STRETCH):
        part = _chains_within(query, start, min(start + STRETCH, last), source)
        for at in range(len(part.tokens)):
            tokens[count], places[count] = part.tokens[at], part.places[at]
            gains[count], opens[count] = part.gains[at], part.opens[at]
            count += 1
    return Links(tokens[:count], places[:count], gains[:count], opens[:count])


@kernel
def _chains_within(query: Queries, first: int, last: int, source: Places) -> Links:
    stems, surprises, most = query.terms.stems, query.terms.surprises, MOST_PLACES * (last - first)
    tokens, places, gains, opens = links = _room_for_links(most)
    # A link's score is kept with the cost of all misses so far added, so that none has to be updated as they go on.
    scores, missed_then, before = np.empty(most), np.empty(most), np.empty(most, np.int32)
    found, count, missed = np.empty(MOST_PLACES, np.int64), 0, 0.0
    total, best, lead = 0.0, signed(-1), signed(-1)
    for at in range(first, last):
        lead = lead if lead >= 0 and scores[lead] - missed >= total - OPENING else -1
        is_han, earlier, wanted = query.weights[at] == HAN, count, 0
        miss = HAN_MISS if is_han else WORD_MISS + FIGURE_MISS * query.figures[at]
        place = first_place(source, stems[at]) if lead >= 0 or surprises[at] >= ANCHOR else -1
        if place >= 0:
            is_anchor = surprises[at] >= ANCHOR
            if lead >= 0 and not (is_anchor and source.counts[place] <= MOST_PLACES):
                latest = places[count - 1] if tokens[count - 1] == at - 1 else -1
                wanted = _nearby(stems[at], source.stems, places[lead], latest, found)
            if is_anchor and not wanted:
                wanted = _anchors(stems, at, source, place, found)
        if wanted:
            on_subject = np.log(min(len(source.stems) / source.counts[place], SUBJECT_TOKENS)) + OFF_SUBJECT
            worth = 0.0 if query.recurring[at] else _worth(surprises[at], on_subject, is_han)
            in_run = 0.0 if query.recurring[at] else IN_A_RUN * _worth(query.terms.following[at], on_subject, is_han)
            for each in range(wanted):
                place = found[each]
                score, previous, is_new, is_run = total - OPENING + worth + missed, best, True, False
                for step in range(-1, min(LOOK_BACK, earlier)):
                    link = lead if step < 0 else earlier - 1 - step
                    leap, gap = place - places[np.uint64(max(link, 0))], at - tokens[np.uint64(max(link, 0))]
                    if link < 0 or leap == 0 or abs(leap) > LONGEST_LEAP or gap > LONGEST_LEAP:
                        continue
                    cost = _LEAPS[np.uint64(abs(leap - gap * (leap > 0)))] + BACKWARDS * (leap < 0)
                    runs_on = (leap == 1) & (gap == 1)
                    through = scores[np.uint64(link)] + (in_run if runs_on else worth - cost)
                    if through > score:
                        score, previous, is_new, is_run = through, link, False, runs_on
                gain = worth - OPENING if is_new else score - scores[previous] - (missed - missed_then[previous])
                tokens[count], places[count], opens[count], before[count] = at, place, is_new, previous
                gains[count] = 0.0 if is_run and query.quoted[at] else gain
                scores[count], missed_then[count] = score + miss, missed + miss
                count += 1
        missed += miss
        for link in range(earlier, count):
            lead = link if lead < 0 or scores[link] > scores[lead] else lead
            if scores[link] - missed > total:
                total, best = scores[link] - missed, link
    return _leading_to(best, before, links)


@kernel
def _leading_to(link: int, before: Array, links: Links) -> Links:
    """In place: each link comes after those before it, so none is written over while it is needed."""
    tokens, places, gains, opens = links
    count, later = 0, signed(-1)
    while link >= 0:  # Turn the pointers round.
        earlier = signed(before[link])
        before[link], later, link = later, link, earlier
    while later >= 0:
        tokens[count], places[count], gains[count], opens[count] = (
            tokens[later],
            places[later],
            gains[later],
            opens[later],
        )
        count, later = count + 1, signed(before[later])
    return Links(tokens[:count], places[:count], gains[:count], opens[:count])
