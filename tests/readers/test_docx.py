import zipfile

import docx
import pytest

from tests import files
from tests.files import ORIGINAL, cell, paragraph, run, table
from tests.readers.reading import documents, refusal, saved, split, texts
from tests.samples import EN, ZH


@pytest.fixture
def path(tmp_path):
    return tmp_path / "essay.docx"


def mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def test_paragraphs_are_joined_by_a_blank_line_and_the_title_is_read(path):
    written = docx.Document()
    written.core_properties.title = "Bread"
    for text in (EN, "", ZH):
        written.add_paragraph(text).paragraph_format.tab_stops.add_tab_stop(914400)
    written.save(path)
    (document,) = documents(path)
    assert (document.text, document.title) == (f"{EN}\n\n{ZH}", "Bread")


@pytest.mark.parametrize(
    ("build", "paragraphs"),
    [
        (files.docx_with_tracked_changes, [EN]),
        (files.docx_with_tables, [EN, ZH]),
        (files.docx_with_text_box, [ORIGINAL, EN]),
        (files.docx_with_notes, [ORIGINAL, ZH, EN]),
    ],
)
def test_changes_tables_boxes_and_notes_are_read_once_in_order(path, build, paragraphs):
    assert texts(build(path)) == ["\n\n".join(paragraphs)]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (f"<w:p><w:moveFrom>{run('b')}</w:moveFrom>{run('a')}<w:moveTo>{run('b')}</w:moveTo></w:p>", "ab"),
        (f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('a')}</w:p>{paragraph('b')}", "ab"),
        (table("<w:trPr><w:del/></w:trPr>" + cell(paragraph("x")), cell(paragraph("a"))), "a"),
        (table(cell(paragraph("a"), '<w:vMerge w:val="restart"/>'), cell(paragraph("a"), "<w:vMerge/>")), "a"),
        (f"<w:sdt><w:sdtPr/><w:sdtContent>{paragraph('a')}</w:sdtContent></w:sdt>", "a"),
        (f"<w:p>{mark('begin')}{run('PAGE')}{mark('separate')}{run('7')}{mark('end')}{run('a')}</w:p>", "7a"),
        (f"<w:p><w:r><w:ruby><w:rt>{run('tú')}</w:rt><w:rubyBase>{run('图')}</w:rubyBase></w:ruby></w:r></w:p>", "图"),
        (f"<w:p>{run('a')}<w:r><w:rPr><w:vanish/></w:rPr><w:t>x</w:t></w:r>{run('b')}</w:p>", "ab"),
        ('<w:p><w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>a</w:t><w:tab/><w:t>b</w:t></w:r></w:p>', "a\tb"),
    ],
    ids=["move", "joined", "row", "merge", "control", "field", "pinyin", "hidden", "unhidden"],
)
def test_the_text_is_what_word_would_print(path, body, text):
    assert texts(files.docx_of_xml(path, body)) == [text]


def test_an_embedded_part_is_reported_as_missing(path):
    (document,), (problem,) = split(files.docx_of_xml(path, paragraph(EN) + "<w:altChunk/>"))
    assert document.missing == problem.cause
    assert not problem.lost


def test_an_encrypted_file_is_named(path):
    content = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1000) + "EncryptedPackage".encode("utf-16-le")
    assert "protected by a password" in refusal(saved(path, content)).cause


def test_a_file_cut_short_is_named(path):
    assert "damaged" in refusal(saved(path, files.docx(path, EN).read_bytes()[:-40])).cause


def test_an_archive_bomb_is_refused(path):
    assert "times its size" in refusal(files.docx_of_xml(path, "<w:p/>" * 2_000_000)).cause


def test_deep_nesting_is_refused(path):
    assert "nested" in refusal(files.docx_of_xml(path, "<w:sdt>" * 5000 + "</w:sdt>" * 5000)).cause


def test_entities_are_never_resolved(path, tmp_path):
    other = saved(tmp_path / "other.txt", "private")
    with zipfile.ZipFile(path, "w") as archive:
        declared = f'<!DOCTYPE document [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
        archive.writestr("word/document.xml", declared + "<document><p><t>&e;</t></p></document>")
    assert "entities" in refusal(path).cause
