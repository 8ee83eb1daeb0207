"""Reads JSON Lines."""

import codecs
import json
from collections.abc import Iterator

import msgspec

from simlib.readers.content import OpenFile
from simlib.readers.encoding import UNDECODABLE, replace_surrogates
from simlib.readers.limits import MAX_VALUES, ROW_TOO_LARGE, too_many
from simlib.readers.options import ReadOptions
from simlib.readers.rows import BrokenRow, Row
from simlib.readers.streams import split_lines

ONE_A_LINE = 'each line must be one object, such as {"text": "…"}'


def read_jsonl(file: OpenFile, options: ReadOptions) -> Iterator[Row | BrokenRow]:
    decode = msgspec.json.Decoder(dict).decode
    for number, line in enumerate(split_lines(file.utf8), 1):
        if line is None:
            yield BrokenRow(number, ROW_TOO_LARGE)
            continue
        if len(line) > MAX_VALUES and _has_too_many_values(line):
            yield BrokenRow(number, f"{too_many('commas and brackets')}; leave out its longest lists")
            continue
        raw = line.rstrip(b"\r\n")
        try:
            cells = decode(raw)
        except (msgspec.DecodeError, ValueError, RecursionError):
            # Files joined end to end keep their byte-order marks, and DOS tools end a file with Ctrl-Z.
            if raw.removeprefix(codecs.BOM_UTF8).strip(b" \t\x0b\x0c\x1a"):
                yield _parse_leniently(number, raw)
        else:
            yield number, cells, raw


def is_row(line: bytes) -> bool:
    """Return whether a line is a JSON object, and so may be a row of JSON Lines."""
    if _has_too_many_values(line):
        return line.lstrip().startswith(b"{")
    return not isinstance(_parse_leniently(1, line), BrokenRow)


def _has_too_many_values(line: bytes) -> bool:
    return sum(map(line.count, b",[{")) > MAX_VALUES


def _parse_leniently(number: int, raw: bytes) -> Row | BrokenRow:
    """Reads what Python writes though JSON forbids it: NaN, Infinity and lone surrogates."""
    try:
        cells = replace_surrogates(json.loads(raw.decode("utf-8-sig"), strict=False))
    except UnicodeDecodeError:
        return BrokenRow(number, UNDECODABLE, raw)
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        return BrokenRow(number, f"is not valid JSON ({fault}); {ONE_A_LINE}", raw)
    except ValueError:
        return BrokenRow(number, "has a number too long to read; put it in quotes", raw)
    except RecursionError:
        return BrokenRow(number, "is nested too deeply; the limit is about 1,000 levels", raw)
    if not isinstance(cells, dict):
        return BrokenRow(number, f"is not a JSON object; {ONE_A_LINE}", raw)
    return number, cells, None
