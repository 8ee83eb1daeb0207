import pytest

from simlib.text.disguises import find_disguises


def flagged(text, folding):
    return [(flag.kind, text[flag.start : flag.end]) for flag in find_disguises(text, folding)]


@pytest.mark.parametrize("text", ["ba\u200bker", "图\u200d书", "读者，\u200d可以", "a \u2060b", "to\u202eday"])
def test_hidden_characters_are_flagged(folding, text):
    assert [kind for kind, _ in flagged(text, folding)] == ["hidden-characters"]


def test_look_alikes_are_flagged_inside_latin_words_and_between_them(folding):
    assert flagged("the bаker has а сар on", folding) == [("look-alike-letters", run) for run in ("а", "а", "сар")]


@pytest.mark.parametrize(
    "text",
    [
        "Пекарь взвешивает муку, а сосед о нём не знает.",
        "Он купил iPhone и сок, а я нет.",
        "Ο φούρναρης και ο γιος του.",
        "a family 👨\u200d👩\u200d👧 and a heart ❤\ufe0f, key 1\ufe0f\u20e3",
        "\ufeffA file with a byte-order mark",
        "می\u200cخواهم",
        "TNFα at the angle α, within 5 µm; ılık su; naïve café",
        "ＦＵＬＬ width ﬂour",
    ],
)
def test_honest_text_is_not_flagged(folding, text):
    assert flagged(text, folding) == []
