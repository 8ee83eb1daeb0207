import random

import pytest

from simlib.readers.streams import BLOCK_BYTES
from tests.readers.reading import refusal, saved, split, texts
from tests.samples import EN, TRADITIONAL, ZH

RARE = ZH + "这本书由喆堃书屋捐赠。"
RUSSIAN = "Пекарь дважды взвешивает муку, потому что сырой мешок портит хлеб."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((RARE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "gbk")),
        (TRADITIONAL, "big5"),
        (f"{TRADITIONAL}€20{TRADITIONAL}", "cp950"),
        (TRADITIONAL, "gbk"),
        (f"{EN * 20} {ZH[:3]} {EN}", "gbk"),
        (f"{EN * 20} {TRADITIONAL} {EN}", "big5"),
        (f"“{EN}” That is the baker’s rule. {EN}", "gbk"),
        (EN.replace("The night", "The baker’s night"), "gbk"),
        (EN, "utf-16-be"),
        (f"“{EN}” – café", "cp1252"),
        (f"{EN} Café", "cp1252"),
        (f"{EN}\0\r\n\ufffd", "utf-8"),
        (f"{EN}\0{EN}", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_a_text_is_read_exactly_in_any_encoding(tmp_path, text, encoding):
    assert texts(saved(tmp_path / "a.txt", text.encode(encoding))) == [text]


def test_gb2312_is_read_as_its_superset(tmp_path):
    page = f'<html><head><meta charset="gb2312"></head><body><p>{RARE}</p></body></html>'
    assert texts(saved(tmp_path / "a.html", page.encode("gbk"))) == [RARE]
    assert texts(saved(tmp_path / "a.txt", RARE.encode("gbk")), encoding="gb2312") == [RARE]


def test_the_euro_sign_of_windows_is_read_in_gbk(tmp_path):
    assert texts(saved(tmp_path / "a.txt", ZH.encode("gbk") + b"\x8020"), encoding="gbk") == [f"{ZH}€20"]


@pytest.mark.parametrize(
    ("text", "label", "encoding"),
    [
        (RUSSIAN, "windows-1251", "cp1251"),
        (RUSSIAN, "koi8-r", "koi8-r"),
        (RUSSIAN, "windows-1251", "utf-8"),
        ("Fırıncı “unu” iki kez tartar.", "iso-8859-9", "cp1254"),
        (TRADITIONAL, "gb2312", "big5"),
        (RARE, "iso-8859-1", "gbk"),
        (RARE, "no-such-label", "gbk"),
    ],
)
def test_a_saved_page_is_read_whether_it_declares_the_right_encoding_or_a_usual_wrong_one(
    tmp_path, text, label, encoding
):
    page = f'<html><head><meta charset="{label}"></head><body><p>{text}</p></body></html>'
    assert texts(saved(tmp_path / "a.html", page.encode(encoding))) == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("padding", [BLOCK_BYTES - 1, BLOCK_BYTES - 2, BLOCK_BYTES - 4, BLOCK_BYTES + 5])
def test_the_encoding_is_found_after_a_long_start_in_ascii(tmp_path, encoding, padding):
    text = (EN * BLOCK_BYTES)[:padding] + RARE
    assert texts(saved(tmp_path / "a.txt", text.encode(encoding))) == [text]


@pytest.mark.parametrize("damage", [b"\xff" + ZH.encode(), ZH.encode()[:-1]])
def test_damaged_utf8_is_reported_and_not_read_as_something_else(tmp_path, damage):
    problem = refusal(saved(tmp_path / "a.txt", f"{ZH}\n".encode() + damage))
    assert (problem.line, "--encoding" in problem.cause) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_an_undecodable_row_costs_only_itself(tmp_path, encoding):
    row = f'{{"text": "{ZH}"}}\n'.encode(encoding)
    found, (problem,) = split(saved(tmp_path / "a.jsonl", row + b'{"text": "\xff"}\n' + row), encoding=encoding)
    assert ([document.text for document in found], problem.line) == ([ZH, ZH], 2)


@pytest.mark.parametrize("count", [20, 10_000])
def test_files_joined_in_two_encodings_give_no_garbled_text(tmp_path, count):
    row = f'{{"text": "{ZH}"}}\n'
    found, problems = split(saved(tmp_path / "a.jsonl", row.encode("gbk") * count + row.encode()))
    assert {document.text for document in found} == {ZH}
    assert problems


@pytest.mark.parametrize("junk", [random.Random(1).randbytes(3000), bytes(500), bytes(range(128))], ids=len)
def test_binary_junk_is_not_a_text(tmp_path, junk):
    assert "binary" in refusal(saved(tmp_path / "a.txt", junk)).cause
