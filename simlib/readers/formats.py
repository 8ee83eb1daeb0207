"""What a file's name says about its format."""

from pathlib import PurePath

from simlib.errors import Message, coded
from simlib.readers.streams import COMPRESSED_SUFFIXES

DOCUMENT_FORMATS = ("txt", "md", "html", "docx", "pdf")
ROW_FORMATS = ("jsonl", "csv", "tsv", "parquet")
FORMATS = DOCUMENT_FORMATS + ROW_FORMATS
ALIASES = {"text": "txt", "markdown": "md", "htm": "html", "xhtml": "html", "shtml": "html", "ndjson": "jsonl"}

# Only these are passed over in a folder. Anything unknown might be someone's essay, so it is reported.
NOT_DOCUMENTS = frozenset(
    suffix
    for group in (
        "png jpg jpeg gif webp avif bmp ico svg heic psd emf wmf",
        "mp3 wav flac ogg m4a mp4 m4v mov avi mkv webm",
        "css scss less js mjs ts map wasm woff woff2 ttf otf eot",
        "py pyc sh bat ps1 c h cpp java class jar go rs o so dll dylib exe",
        "ini cfg toml yaml yml lock db sqlite crc tmp swp lnk",
    )
    for suffix in group.split()
)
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
    """The format that a file name stands for; for an unknown one, the suffix itself."""
    parts = name.lower().split(".")
    if len(parts) > 1 and parts[-1] in COMPRESSED_SUFFIXES:
        parts.pop()
    suffix = parts[-1] if len(parts) > 1 else ""
    return ALIASES.get(suffix, suffix)


def is_clutter(path: PurePath) -> bool:
    return path.name in MARKER_FILES or format_of(path.name) in NOT_DOCUMENTS


def unsupported(suffix: str) -> Message:
    advice = ADVICE.get(suffix, coded("convert", formats=", ".join(FORMATS)))
    return coded("unknown_suffix", suffix=f".{suffix}", advice=advice) if suffix else coded("no_suffix", advice=advice)
