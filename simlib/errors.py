"""Errors and reasons, each with a code and fields. Code branches on the code, and each interface words it."""

from functools import reduce
from typing import Any

from msgspec import Struct

INVALID = "invalid"
"""The code of a wrong call that no interface tells from any other."""
BAD_INPUT = "bad_input"
"""The code of a rare fault in a file or a row, which is worded only in English."""

REASONS = {
    "at": "%(place)s: %(cause)s",
    "both": "%(first)s; %(second)s",
    # Of reports.
    "no_words": "it has no words",
    "all_left_out": "all of its text is left out",
    "other_has_no_words": "the document to compare with has no words",
    "nothing_to_check": "the corpus has no other document to check it against; add some with `simlib ingest`",
    "nothing_to_relate": "the corpus has no other document; add some with `simlib ingest`",
    "empty_category": "the corpus has no other document in category %(category)s; add some with `simlib ingest`",
    "all_filtered_out": "no other stored document has the date, site or category asked for",
    "alone": "there is no other submission to compare it with; give a folder or a file of rows, or two documents",
    "not_matched": "it has not been matched with any other document yet; `simlib run` does that",
    "not_indexed": "%(count)s stored documents are not indexed yet",
    "not_all_matched": "%(count)s stored documents wait to be matched",
    "not_embedded": "%(count)s stored documents are not embedded yet; `simlib semantic enable` does that",
    "no_model": "translations were not searched for: %(cause)s",
    "no_keywords": "it has no keywords: figures, single characters and words like 'the' are none",
    "few_keywords": "it has too few keywords for level %(level)s; try %(count)s or lower",
    "no_query_words": "the query has no words to search for",
    "bad_template": "can't read the template %(cause)s",
    # Of files.
    "scanned": "has no text layer; run OCR on it first",
    "scanned_page": "has no text layer on page %(pages)s; run OCR on it first",
    "scanned_pages": "has no text layer on pages %(pages)s; run OCR on it first",
    "only_pictures": "has pictures but no text layer; run OCR on it first",
    "embedded_parts": "has embedded parts that were not read; open it in Word and save it again",
    "locked": "is protected by a password; save a copy without one",
    "locked_or_old": "is encrypted with a password, or an old .doc; save it as .docx",
    "bad_pdf": "is damaged, or not a PDF; copy or export it again",
    "not_word": "is not a Word document; give it the suffix of its real format",
    "bad_word": "is damaged, or not a Word file; open it in Word and save it again as .docx",
    "binary": "holds binary data, not text; if it is text, name its encoding with --encoding",
    "undecodable": (
        "has bytes that are not valid in the file's encoding; repair it, or name the encoding with --encoding"
    ),
    "unknown_suffix": "%(suffix)s files can't be read; %(advice)s",
    "no_suffix": "files with no suffix can't be read; %(advice)s",
    "save_as": "save it as %(suffix)s",
    "unpack": "unpack it first",
    "run_ocr": "run OCR on it first, or name its real format with --input-format",
    "try_jsonl": "if it has one object a line, pass --input-format jsonl",
    "convert": "convert it, or name its format with --input-format (%(formats)s)",
    "large_text": "the text is larger than the limit of %(limit)s MB; split it",
    "large_file": "the file is larger than the limit of %(limit)s MB; split it",
    "large_row": "the row is larger than the limit of %(limit)s MB; split it",
    "large_rows": "a row is larger than the limit of %(limit)s MB; split it",
    "large_unpacked": "the unpacked document is larger than the limit of %(limit)s MB; split it",
    "large_header": "the header is larger than the limit of %(limit)s MB; name the columns on the first line",
    "large_window": "its compression window is larger than the limit of %(limit)s MB; decompress it first",
    "open_quote": "%(cause)s, or close its quote; the rest of the file was not read",
    # Of addresses.
    "not_fetched": "can't be read: %(cause)s",
    "bad_url": "not a valid http or https address",
    "private_address": "a private address",
    "bad_status": "the site answered %(status)s",
    "unknown_host": "the host name is unknown",
    "no_connection": "could not connect",
    "many_redirects": "too many redirects",
    "timed_out": "timed out",
    "large_answer": "larger than the limit of %(limit)s MB",
    "listing": "it is a sitemap or a feed; use `simlib crawl` to read the pages that it lists",
    "not_article": "its type is %(type)s, which holds no article",
}
"""The English of the messages that are translated, by code. Kept reports hold codes and fields, so their names stay."""


class Message(Struct, frozen=True):
    """Says what went wrong, for programs and for people."""

    code: str
    text: str
    """In English."""
    fields: "dict[str, str | int | Message]" = {}
    """The values that the text names. One may be the message of its cause."""

    def __str__(self) -> str:
        return self.text

    def has(self, code: str) -> bool:
        """Return whether this message, or one inside it, has the code."""
        return self.code == code or any(isinstance(each, Message) and each.has(code) for each in self.fields.values())


def coded(code: str, /, **fields: str | int | Message) -> Message:
    """Return the message that `REASONS` has for a code."""
    values = {name: f"{each:,}" if isinstance(each, int) else each for name, each in fields.items()}
    return Message(code, REASONS[code] % values, fields)


def join_messages(*messages: Message | None) -> Message | None:
    """Join the messages that are not None."""
    given = [each for each in messages if each]
    return reduce(lambda first, second: coded("both", first=first, second=second), given) if given else None


class SimlibError(Exception):
    """A wrong call, or a service that can't be reached. `code` tells which, and the text is written for the user.

    The code is "store_down" for the database, and "service_down" for the search engine or Kibana.
    """

    def __init__(self, message: str | Message = "", code: str = INVALID, /, **fields: str | int | Message) -> None:
        self.message = message if isinstance(message, Message) else Message(code, message, fields)
        self.code, self.fields = self.message.code, self.message.fields
        super().__init__(self.message.text)

    def __reduce__(self) -> tuple[Any, ...]:
        # By default, unpickling calls the class with the text alone, which not every subclass takes.
        return Exception.__new__, (type(self), *self.args), self.__dict__
