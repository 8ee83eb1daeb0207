"""The registry of input formats, from which paths, folders, URLs, uploads and MapReduce jobs all learn them.

To add a format, write its reader in a file of its own and add a line to `FORMATS`. A reader takes an `OpenFile` and the
`ReadOptions`. It returns a `Document`, or, for a format of rows, yields a `Row` or a `BrokenRow` for each.
"""

from collections.abc import Callable
from pathlib import PurePath
from pkgutil import resolve_name
from typing import Any, NamedTuple

from simlib.errors import Message, coded


class Format(NamedTuple):
    """A file format: how it is recognised, and what reads it."""

    suffixes: tuple[str, ...]
    """Without the dot. The first is the format's name."""
    reader: str
    """`module:function` in this package. It is imported on first use, since some readers load heavy libraries."""
    has_rows: bool = False
    """Whether a file holds a document in each row, and is not one document."""
    media_types: tuple[str, ...] = ()
    """Those under which a download is read as this format."""
    magic: bytes = b""
    """The first bytes that identify a download, whatever its media type."""
    marker: bytes = b""
    """Bytes further in that tell it from other formats with the same `magic`, as all zip files have."""

    def load_reader(self) -> Callable[..., Any]:
        """Import and return the function that reads this format."""
        reader: Callable[..., Any] = resolve_name(f"simlib.readers.{self.reader}")
        return reader


WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
FORMATS = {
    each.suffixes[0]: each
    for each in (
        Format(("txt", "text"), "text:read_text", media_types=("text/plain",)),
        Format(("md", "markdown"), "text:read_text", media_types=("text/markdown",)),
        Format(("html", "htm", "xhtml", "shtml"), "html:read_html", media_types=("text/html", "application/xhtml+xml")),
        Format(("docx",), "docx:read_docx", media_types=(WORD_TYPE,), magic=b"PK\3\4", marker=b"word/"),
        Format(("pdf",), "pdf_process:read_pdf", magic=b"%PDF-"),
        Format(("jsonl", "ndjson"), "jsonl:read_jsonl", has_rows=True),
        Format(("csv",), "csv:read_csv", has_rows=True),
        Format(("tsv",), "csv:read_tsv", has_rows=True),
        Format(("parquet",), "parquet:read_parquet", has_rows=True),
    )
}
ROW_FORMATS = tuple(name for name, each in FORMATS.items() if each.has_rows)
BY_SUFFIX = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}
BY_MEDIA_TYPE = {media_type: name for name, each in FORMATS.items() for media_type in each.media_types}
COMPRESSED_SUFFIXES = ("gz", "xz", "zst")

# Only these are passed over in a folder. Anything unknown might be someone's essay, so it is reported.
NOT_DOCUMENTS = frozenset(
    "png jpg jpeg gif webp avif bmp ico svg heic psd emf wmf"  # noqa: SIM905 - As a list, each would take a line.
    " mp3 wav flac ogg m4a mp4 m4v mov avi mkv webm"
    " css scss less js mjs ts map wasm woff woff2 ttf otf eot"
    " py pyc sh bat ps1 c h cpp java class jar go rs o so dll dylib exe"
    " ini cfg toml yaml yml lock db sqlite crc tmp swp lnk".split()
).difference(BY_SUFFIX)
# What Hadoop, Spark and Windows leave in folders.
MARKER_FILES = ("_SUCCESS", "_metadata", "_common_metadata", "Thumbs.db", "desktop.ini")

ADVICE = {
    suffix: advice
    for group, advice in {
        "doc rtf odt wps pages": coded("save_as", suffix=".docx"),
        "xls xlsx ods et numbers": coded("save_as", suffix=".csv"),
        "ppt pptx odp epub caj": coded("save_as", suffix=".pdf"),
        "png jpg jpeg gif webp bmp heic tif tiff": coded("run_ocr"),
        "zip rar 7z tar tgz bz2": coded("unpack"),
        "json": coded("try_jsonl"),
    }.items()
    for suffix in group.split()
}


def format_of(name: str) -> str:
    """Return the name of the format that a file name stands for, or its suffix if that is unknown."""
    parts = name.lower().split(".")
    if len(parts) > 1 and parts[-1] in COMPRESSED_SUFFIXES:
        parts.pop()
    suffix = parts[-1] if len(parts) > 1 else ""
    return BY_SUFFIX.get(suffix, suffix)


def sniff_format(content: bytes, name: str) -> str | None:
    """Return the name of the format that the first bytes identify, if any. The file's `name` settles a doubt."""
    for kind, each in FORMATS.items():
        if each.magic and content.startswith(each.magic) and (each.marker in content or format_of(name) == kind):
            return kind
    return None


def is_clutter(path: PurePath) -> bool:
    """Return whether a file is a picture, media, code or a tool's marker, and so is skipped in a folder."""
    return path.name in MARKER_FILES or format_of(path.name) in NOT_DOCUMENTS


def explain_unsupported(suffix: str) -> Message:
    """Return the message for a file of no known format, with advice on converting it."""
    advice = ADVICE.get(suffix, coded("convert", formats=", ".join(FORMATS)))
    return coded("unknown_suffix", suffix=f".{suffix}", advice=advice) if suffix else coded("no_suffix", advice=advice)
