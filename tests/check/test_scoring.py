import random

from simlib.align.aligner import Span
from simlib.align.kinds import PASSAGE_KINDS
from simlib.check.scoring import score_spans


def test_a_token_counts_once_for_the_closest_kind_of_passage_that_holds_it():
    chance = random.Random(0)
    for _ in range(500):
        spans = [
            Span(*sorted(chance.sample(range(41), 2)), 0, 0, chance.randrange(4)) for _ in range(chance.randrange(7))
        ]
        closest = [min((s.how for s in spans if s.first <= at < s.last), default=None) for at in range(40)]
        shares = {kind: closest.count(how) / 40 for how, kind in enumerate(PASSAGE_KINDS) if how in closest}
        assert score_spans(spans, 40) == ((40 - closest.count(None)) / 40, shares)
