"""A translation is credited to the original, however many reprints there are."""

import pytest

from tests.samples import ids
from tests.semantic.texts import STORY, TRANSLATION


@pytest.mark.parametrize("place", [0, 100, 200])
@pytest.mark.parametrize(
    "original", [STORY, STORY.replace(" the ", " that ").replace("town", "city")], ids=["equal", "edited"]
)
def test_the_earliest_of_many_reprints_is_among_the_sources(model, corpus, place, original):
    rows = [{"id": number, "text": STORY, "published": "2022-02-01"} for number in range(200)]
    rows.insert(place, {"id": "original", "text": original, "published": "2022-01-01"})
    corpus.enable_semantic()
    corpus.ingest(rows)
    found = ids(corpus.check(TRANSLATION))
    assert "original" in found and len(found) < 10
