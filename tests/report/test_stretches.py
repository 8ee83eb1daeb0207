from hypothesis import given
from hypothesis import strategies as st

from simlib.check.results import Exclusion, Passage
from simlib.report.stretches import cut_document, cut_source
from simlib.text.flags import Flag
from tests.report.reports import report, source

LENGTH = 60
texts = st.text("ab 图🎉\0\r\n\u200b", min_size=LENGTH, max_size=LENGTH)
spans = st.lists(st.lists(st.integers(0, LENGTH), min_size=2, max_size=2, unique=True).map(sorted), max_size=4)


def at(text, start, end):
    return Passage("verbatim", start, end, text[start:end], start, end, text[start:end], False)


@given(texts, spans, spans, spans, st.none() | st.integers(0, 5))
def test_every_character_is_marked_as_its_offset_says(text, copied, left_out, flagged, context):
    document = report(
        text,
        [source([at(text, *span)]) for span in copied],
        excluded=[Exclusion("quotation", *span) for span in left_out],
        flags=[Flag("look-alike-letters", *span) for span in flagged],
    )
    stretches = cut_document(document, context)

    assert [offset for stretch in stretches for offset in range(stretch.start, stretch.end)] == list(range(LENGTH))
    for stretch in stretches:
        shown = [(character, bool(piece.flag)) for piece in stretch.pieces for character in piece.text]
        for offset in range(stretch.start, stretch.end):
            sources = [number for number, (start, end) in enumerate(copied, 1) if start <= offset < end]
            is_flagged = any(start <= offset < end for start, end in flagged)
            assert [mark.source for mark in stretch.marks] == sources
            assert bool(stretch.excluded) == any(start <= offset < end for start, end in left_out)
            if shown:
                assert shown[offset - stretch.start] == (text[offset], is_flagged)
            else:
                assert context is not None and not sources and not is_flagged


@given(texts, spans)
def test_a_source_without_its_text_shows_exactly_its_passages(text, copied):
    stretches = cut_source(source([at(text, *span) for span in copied]), 1)

    shown = "".join(piece.text for stretch in stretches for piece in stretch.pieces)
    assert shown == "".join(text[i] for i in range(LENGTH) if any(start <= i < end for start, end in copied))
