"""Reads the text layer of a PDF, and reports the pages that have none."""

import re
from collections import Counter
from contextlib import closing
from itertools import groupby
from typing import IO, Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from simlib.document import Document, partly_read
from simlib.errors import BAD_INPUT, Message, coded
from simlib.readers.encoding import replace_surrogates
from simlib.readers.limits import MAX_TEXT_BYTES, TEXT_TOO_LARGE, UnreadableError

SCANNED = "no text layer"
GARBLED = "unreadable fonts"
DAMAGED = "damaged content"

# A page number or a scanner's mark has fewer letters than this; a Han character counts as three.
STAMP_LETTERS = 30
# A logo covers less of the page than the first; a scan under a longer, repeated stamp covers more than the second.
PICTURE_SHARE = 0.1
FULL_PICTURE_SHARE = 0.5
# Text turned into outlines is a path a letter; borders and rules are a handful.
OUTLINE_PATHS = 50
# Bullets and formulas put some private-use characters on sound pages.
GARBLED_SHARE = 0.3
# Enough characters to tell whether a page's fonts say what they draw.
SAMPLED_CHARACTERS = 100
# A shorter line than this share of the page's longest is a heading or ends its paragraph.
FULL_LINE_SHARE = 0.7

NO_CHARACTER = re.compile(r"\(cid:\d+\)|[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]")
LINE_END_HYPHEN = re.compile(r"(?<=\w)[\ufffe\x02]\n?(?=\w)")
CHINESE = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff5e\U00020000-\U0003ffff]")
SENTENCE_ENDS = ("。", "！", "？")
# What programs write when the author gave no title.
NO_TITLES = ("untitled", "(anonymous)", "unknown")


class _Page(NamedTuple):
    text: str = ""
    pictured: float = 0
    """The share of its area that is pictures."""
    fault: str | None = None


def parse_pdf(stream: IO[bytes]) -> Document:
    """Read a PDF in this process.

    Only for `pdf_process`: PDFium takes one thread at a time, and no limit on what it unpacks.
    """
    try:
        with closing(pdfium.PdfDocument(stream)) as pdf:
            pages, title = _read_pages(pdf), _read_title(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError(coded("locked")) from error
        raise UnreadableError(coded("bad_pdf")) from error
    stamps = _find_stamps(pages)
    faults = [page.fault or (SCANNED if _is_scan(page, stamps) else None) for page in pages]
    sound = [page for page, fault in zip(pages, faults, strict=True) if page.text and not fault]
    text = "\n".join(_unwrap_lines(page.text) for page in sound)
    kinds = list(dict.fromkeys(filter(None, faults)))
    if not text or (kinds and not any(map(str.isalpha, text))):
        if set(kinds) <= {SCANNED}:
            raise UnreadableError(coded("scanned"))
        raise UnreadableError(f"has {' and '.join(kinds)}; run OCR on it first")
    return partly_read(text, title, _describe_gaps(faults, kinds) if kinds else None)


def _describe_gaps(faults: list[str | None], kinds: list[str]) -> Message:
    if kinds == [SCANNED]:
        return coded(
            "scanned_pages" if faults.count(SCANNED) > 1 else "scanned_page", pages=_page_list(faults, SCANNED)
        )
    where = (f"{kind} on {'pages' if faults.count(kind) > 1 else 'page'} {_page_list(faults, kind)}" for kind in kinds)
    return Message(BAD_INPUT, f"has {' and '.join(where)}; run OCR on it first")


def _read_title(pdf: Any) -> str | None:
    try:
        title: str = pdf.get_metadata_value("Title").strip()
    except UnicodeError:
        return None
    return title if title and title.lower() not in NO_TITLES else None


def _read_pages(pdf: Any) -> list[_Page]:
    pages = []
    size = 0
    for number in range(len(pdf)):
        try:
            with closing(pdf[number]) as page:
                pages.append(_read_page(page))
        except pdfium.PdfiumError:
            pages.append(_Page(fault=DAMAGED))
        size += len(pages[-1].text)
        if size > MAX_TEXT_BYTES:
            raise UnreadableError(TEXT_TOO_LARGE)
    return pages


def _read_page(page: Any) -> _Page:
    with closing(page.get_textpage()) as layer:
        text = replace_surrogates(layer.get_text_range(errors="replace")).replace("\r\n", "\n").strip()
        text = LINE_END_HYPHEN.sub("-\n", text)
        if _is_garbled(text, layer):
            return _Page(fault=GARBLED)
    kinds: Counter[int] = Counter()
    area = 0.0
    for item in page.get_objects():
        kinds[item.type] += 1
        # What is inside a form has the form's coordinates, so a picture there is measured by the form.
        if item.level == 0:
            outermost = item
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = outermost.get_bounds()
            area += (right - left) * (top - bottom)
    if not text and (kinds[raw.FPDF_PAGEOBJ_IMAGE] or kinds[raw.FPDF_PAGEOBJ_PATH] > OUTLINE_PATHS):
        return _Page(fault=SCANNED)
    return _Page(text, area / max(1, page.get_width() * page.get_height()))


def _is_garbled(text: str, layer: Any) -> bool:
    printed = "".join(text.split())
    if sum(map(len, NO_CHARACTER.findall(printed))) > GARBLED_SHARE * len(printed):
        return True
    # For a font with no table of characters PDFium gives the glyph numbers, which may pass for letters.
    count = layer.count_chars()
    sample = range(0, count, 1 + count // SAMPLED_CHARACTERS)
    unmapped = sum(raw.FPDFText_HasUnicodeMapError(layer, place) == 1 for place in sample)
    # In old TeX files those numbers are ASCII, and the text is right: mostly small letters.
    small_letters = sum("a" <= character <= "z" for character in printed)
    return unmapped > GARBLED_SHARE * len(sample) and small_letters * 2 <= len(printed)


def _lines_of_letters(text: str) -> list[str]:
    return ["".join(filter(str.isalpha, line)) for line in text.splitlines()]


def _find_stamps(pages: list[_Page]) -> set[str]:
    """Lines, such as a library's download notice, that are printed over most of the full-page pictures."""
    pictures = [page for page in pages if page.pictured >= FULL_PICTURE_SHARE]
    counts = Counter(line for page in pictures for line in set(_lines_of_letters(page.text)))
    return {line for line, count in counts.items() if count > max(1, len(pictures) / 2)}


def _is_scan(page: _Page, stamps: set[str]) -> bool:
    if page.pictured < PICTURE_SHARE:
        return False
    return sum(len(line.encode()) for line in _lines_of_letters(page.text) if line not in stamps) < STAMP_LETTERS


def _unwrap_lines(text: str) -> str:
    """Joins Chinese lines that were broken only by the margin: with no spaces, such a break may fall inside a word."""
    lines = text.split("\n")
    full = FULL_LINE_SHARE * max((len(line) for line in lines if CHINESE.match(line[-1:])), default=0)
    joined = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        runs_on = len(line) >= full and not line.endswith(SENTENCE_ENDS) and following[:1].strip()
        joined.append(line if runs_on and CHINESE.search(line[-1:] + following[0]) else line + "\n")
    return "".join(joined).removesuffix("\n")


def _page_list(faults: list[str | None], kind: str) -> str:
    """Such as "2" or "2, 5-9"."""
    spans = []
    for fault, run in groupby(enumerate(faults, 1), key=lambda page: page[1]):
        if fault == kind:
            numbers = [number for number, _ in run]
            spans.append(f"{numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else str(numbers[0]))
    return ", ".join(spans)
