from hypothesis import given
from hypothesis import strategies as st

from simlib.text import citations


@given(st.text("“”「」«»＂\"‘’'>   \n\na1."))
def test_skipping_to_opening_marks_finds_what_trying_every_place_does(text):
    assert list(citations.find_quotations(text)) == [found.span() for found in citations._QUOTATION.finditer(text)]
