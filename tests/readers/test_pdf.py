import gzip
import unicodedata

import pytest

from tests import files
from tests.files import ORIGINAL, picture_of
from tests.readers.reading import documents, refusal, saved, split, texts
from tests.samples import EN, ZH


@pytest.fixture
def path(tmp_path):
    return tmp_path / "essay.pdf"


def test_text_and_title_are_read_and_a_blank_page_is_no_fault(path):
    (document,) = documents(files.pdf(path, [EN], [], [ZH], title="面包"))
    assert (document.text, document.title, document.missing) == (f"{EN}\n{ZH}", "面包", None)


def test_wrapped_chinese_lines_are_joined(path):
    assert texts(files.pdf_with_wrapped_chinese(path)) == [ZH]


def test_a_chinese_heading_keeps_its_line(path):
    assert texts(files.pdf(path, ["通知", ZH[:20], ZH[20:]])) == [f"通知\n{ZH}"]


def test_ligatures_stand_for_their_letters(path):
    (text,) = texts(files.pdf_with_ligatures(path))
    assert unicodedata.normalize("NFKC", text) == EN


def test_a_broken_word_keeps_its_hyphen_and_line_break(path):
    (text,) = texts(files.pdf_with_broken_words(path))
    assert text.replace("-\n", "") == EN


def test_a_scan_has_no_text_layer(path):
    problem = refusal(files.scanned_pdf(path))
    assert problem.cause == "has no text layer; run OCR on it first"
    assert (problem.id, problem.collection) == (str(path), "files")


def test_a_notice_printed_over_every_page_of_a_scan_is_not_its_text(path):
    notice = "Downloaded from the county archive for private study only, page"
    assert "no text layer" in refusal(files.pdf(path, *([picture_of(EN), f"{notice} {n}"] for n in range(3)))).cause


def test_a_scan_with_a_text_layer_is_read(path):
    assert texts(files.pdf(path, [picture_of(EN), EN], [picture_of(ORIGINAL), ZH])) == [f"{EN}\n{ZH}"]


def test_scanned_pages_are_named_and_the_rest_is_read(path):
    (document,), (problem,) = split(files.partly_scanned_pdf(path))
    assert document.text == EN
    assert document.missing == problem.cause == "has no text layer on page 2; run OCR on it first"
    assert not problem.lost


def test_runs_of_scanned_pages_are_given_as_ranges(path):
    scan = [picture_of(EN)]
    (document,), _ = split(files.pdf(path, scan, [EN], scan, scan))
    assert "pages 1, 3-4" in document.missing


@pytest.mark.parametrize("shown", ["(cid:71)(cid:12) (cid:9)", "\ufffd" * 20, "\ue001\ue002 \ue003", "\x01\x03\x04a"])
def test_unreadable_fonts_are_never_taken_for_words(path, shown):
    assert "unreadable fonts" in refusal(files.pdf_with_unreadable_fonts(path, shown)).cause


def test_glyph_numbers_are_never_taken_for_words(path):
    assert "unreadable fonts" in refusal(files.pdf_of_glyph_numbers(path)).cause


def test_a_password_is_named(path):
    assert "password" in refusal(files.pdf(path, [EN], password="secret")).cause


@pytest.mark.parametrize("content", [b"", b"%PDF-1.4\nnothing more"])
def test_a_damaged_file_is_named(path, content):
    assert "damaged" in refusal(saved(path, content)).cause


def test_a_compressed_pdf_is_read(path):
    assert texts(saved(path.with_suffix(".pdf.gz"), gzip.compress(files.pdf(path, [EN]).read_bytes()))) == [EN]
