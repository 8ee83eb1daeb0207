import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import lxml.html
import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po
from PIL import Image

import simlib
from simlib.check.options import offered
from simlib.check.results import CopiedWhole, Exclusion
from simlib.cli.main import main
from simlib.errors import REASONS, Message, coded, join_messages
from simlib.methods import METHODS
from simlib.readers.limits import FILE_TOO_LARGE, TEXT_TOO_LARGE
from simlib.report.html import to_html
from simlib.report.translation import gettext, ngettext, use_language
from simlib.report.wording import reason
from simlib.text.flags import Flag
from tests.report.reports import passage, report, source
from tests.samples import ZH

PACKAGE = Path(simlib.__file__).parent
CATALOGUE = read_po(BytesIO((PACKAGE / "report/locale/zh.po").read_bytes()))
ENGLISH_WORDS = re.compile(r"[a-z']+ [a-z']+")


def forms(text):
    return (text,) if isinstance(text, str) else tuple(text[:2])


def in_chinese(message):
    with use_language("zh"):
        return reason(message)


def scan():
    Image.new("L", (600, 800)).save(pdf := BytesIO(), "PDF")
    return pdf.getvalue()


def test_the_catalogue_holds_every_message_and_no_other():
    kinds = [("**.py", "python"), ("**.html", "jinja2")]
    found = (
        extract_from_dir(PACKAGE / part, kinds, {"**.html": {"silent": "false"}}) for part in ("report", "web/pages")
    )
    used = {forms(message) for part in found for _, _, message, _, _ in part}
    used |= {(english,) for code, english in REASONS.items() if code not in ("at", "both")}  # Those have no words.
    used |= {(text,) for option in offered().values() for text in (option.label, option.description)}
    for method in METHODS:
        used |= {(text,) for text in (method.title, method.note_on_trouble, *method.notes_when_off.values()) if text}
    assert used == {forms(message.id) for message in CATALOGUE if message.id}


def test_every_message_is_translated_with_the_same_placeholders():
    for message in filter(lambda message: message.id, CATALOGUE):
        [translation] = forms(message.string)
        assert not translation.isascii() and not message.fuzzy, message.id
        for english in forms(message.id):
            assert sorted(re.findall(r"%\S{0,20}?\)s|%", english)) == sorted(
                re.findall(r"%\S{0,20}?\)s|%", translation)
            )


def test_a_language_holds_only_for_its_own_thread_and_block():
    with use_language("zh"), ThreadPoolExecutor(1) as other:
        assert (gettext("Score"), other.submit(gettext, "Score").result()) == ("重复率", "Score")
        assert ngettext("%(count)s document", "%(count)s documents", 1200) == "1,200 篇文档"
    assert ngettext("%(count)s document", "%(count)s documents", 1) == "1 document"


def test_a_chinese_report_has_no_english_sentence():
    marked = {"flags": [Flag("look-alike-letters", 0, 1)], "excluded": [Exclusion("quotation", 1, 3)]}
    sources = [source([passage(ZH, ZH, ZH)], title="来源", published="2024-03-11", version=2)]
    one = report(ZH, sources, title="稿件", copied_whole=CopiedWhole(True, 1, 1, 2, 2), order_uncertain=True, **marked)
    page = lxml.html.fromstring(to_html([one, one], "zh"))
    assert page.get("lang") == "zh"
    assert "发表于 2024-03-11" in page.text_content()
    assert not ENGLISH_WORDS.findall(" | ".join(page.xpath("//main//text()[not(parent::code)]")))


def test_an_unknown_language_is_refused_by_name():
    with pytest.raises(simlib.SimlibError, match="'fr'; choose among en, zh"):
        to_html(report(), "fr")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("scan.pdf", scan(), "没有文字层"),
        ("broken.pdf", b"not one", "已损坏"),
        ("broken.docx", b"not one", "已损坏"),
        ("old.doc", b"old", "请另存为 .docx"),
        ("odd.xyz", b"odd", "无法读取 .xyz 文件"),
        ("many.zip", b"zip", "请先解压"),
        ("empty.txt", b"", "没有文字"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_the_reasons_that_real_files_get_are_translated(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    translated = in_chinese(simlib.compare(tmp_path / name, ZH).why)
    assert words in translated
    assert not ENGLISH_WORDS.search(translated)


def test_limits_are_translated_with_their_figures_and_the_unknown_stays():
    assert in_chinese(TEXT_TOO_LARGE) == "文本超过 16 MB 的上限，请拆分"
    assert in_chinese(FILE_TOO_LARGE) == "文件超过 64 MB 的上限，请拆分"
    odd = coded("at", place="a.pdf", cause=Message("odd", "100% odd"))
    assert in_chinese(join_messages(odd, coded("scanned_pages", pages="2, 5-9"))).startswith(
        "a.pdf: 100% odd; 第 2, 5-9 页没有文字层"
    )


def test_the_command_line_writes_chinese_html_on_request(tmp_path, capsys):
    (draft := tmp_path / "draft.txt").write_text(ZH, "utf-8")
    (other := tmp_path / "other.txt").write_text(ZH, "utf-8")
    main(["compare", str(draft), str(other), "--html", str(tmp_path / "out.html"), "--html-language", "zh"])
    assert "的内容与对比文档重合" in (tmp_path / "out.html").read_text("utf-8")
    assert "of the text is found" in capsys.readouterr().out
