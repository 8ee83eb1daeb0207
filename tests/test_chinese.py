import pytest

from simlib.chinese import is_chinese
from tests.samples import EN, TRADITIONAL, ZH


@pytest.mark.parametrize("text", [ZH, TRADITIONAL, f"茶の味：{ZH}", f"{ZH} iPhone Pro", "收盘 " + "3,120.45 " * 30])
def test_chinese_is_known_among_figures_and_borrowed_words(text):
    assert is_chinese(text)


@pytest.mark.parametrize("text", ["", "2024", EN, f"{EN} (图书馆)", "東京都立中央図書館は開館時間を延長した。"])
def test_english_and_japanese_are_not_chinese(text):
    assert not is_chinese(text)
