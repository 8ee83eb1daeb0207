"""Translates the reasons and errors that editors commonly meet.

The stages that give them know no language, and JSON keeps them in English. So they are recognised here by their
wording, and whatever is not, such as a file's name or a rare fault, stays as it is.
"""

import re
from functools import cache, partial

from simlib.report.translation import ENGLISH, N_, gettext, spoken

# One that is part of another comes after it.
KNOWN = (
    N_("it has no words"),
    N_("the corpus has no other document to check it against; add some with `simlib ingest`"),
    N_("the corpus has no other document; add some with `simlib ingest`"),
    N_("it has not been matched with any other document yet; `simlib run` does that"),
    N_("%(count)s stored documents are not indexed yet"),
    N_("%(count)s stored documents wait to be matched"),
    N_("it has no keywords: figures, single characters and words like 'the' are none"),
    N_("the query has no words to search for"),
    N_("has no text layer; run OCR on it first"),
    N_("has pictures but no text layer; run OCR on it first"),
    N_("has no text layer on page %(pages)s; run OCR on it first"),
    N_("has no text layer on pages %(pages)s; run OCR on it first"),
    N_("is protected by a password; save a copy without one"),
    N_("is encrypted with a password, or an old .doc; save it as .docx"),
    N_("is damaged, or not a PDF; copy or export it again"),
    N_("is not a Word document; give it the suffix of its real format"),
    N_("is damaged, or not a Word file; open it in Word and save it again as .docx"),
    N_("holds binary data, not text; if it is text, name its encoding with --encoding"),
    N_("has bytes that are not valid in the file's encoding; repair it, or name the encoding with --encoding"),
    N_("%(suffix)s files can't be read; "),
    N_("files with no suffix can't be read; "),
    N_("save it as %(suffix)s"),
    N_("unpack it first"),
    N_("run OCR on it first, or name its real format with --input-format"),
    N_("convert it, or name its format with --input-format (%(formats)s)"),
    N_("the text is larger than the limit of %(limit)s MB; split it"),
    N_("the file is larger than the limit of %(limit)s MB; split it"),
    N_("larger than the limit of %(limit)s MB"),
    N_("can't be read: "),
    N_("not a valid http or https address"),
    N_("the site answered %(status)s"),
    N_("the host name is unknown"),
    N_("could not connect"),
    N_("too many redirects"),
    N_("timed out"),
    N_("it is a sitemap or a feed; use `simlib crawl` to read the pages that it lists"),
    N_("its type is %(type)s, which holds no article"),
)
_PLACEHOLDER = re.compile(r"%\((\w+)\)s")
# What each placeholder may stand for. All are short, which keeps a search linear.
_VALUES = {
    "suffix": r"\.\S{1,40}",
    "formats": r"[a-z, ]{1,100}",
    "type": r"[^,]{1,100}",
    "pages": r"\d[\d, -]{0,200}",
}
_FIGURE = r"\d(?:[\d,.]{0,20}\d)?"


def reason(text: str) -> str:
    if spoken() != ENGLISH:
        for message in KNOWN:
            text = _pattern(message).sub(partial(_translated, message), text)
    return text


def _translated(message: str, found: re.Match[str]) -> str:
    return gettext(message, **found.groupdict())


@cache
def _pattern(message: str) -> re.Pattern[str]:
    parts = enumerate(_PLACEHOLDER.split(message))
    return re.compile("".join(f"(?P<{p}>{_VALUES.get(p, _FIGURE)})" if at % 2 else re.escape(p) for at, p in parts))
