"""Writes rows in bulk. The engine answers for each row, and keeps the highest version that it is sent."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from simlib.batching import batches
from simlib.search.client import RefusedError, SearchClient, encode_lines, parse_reason
from simlib.search.mappings import Row

REQUEST_BYTES = 4 << 20
WAITS_S = (0.5, 2, 8)  # before each further try, while the engine says that it is busy
BAD_ROW, MISSING, SUPERSEDED, TOO_LARGE, BUSY = 400, 404, 409, 413, 429
UNAVAILABLE = 502, 503, 504  # from the engine or a proxy, while a node restarts
_CLOSED = "index_closed_exception"  # the one fault of an index that is reported as if it were a row's
_PATH = "/_bulk?require_alias=true&filter_path=items.*.status,items.*.error"


class IndexGoneError(RefusedError):
    """The index is gone: a rebuild dropped it, or the engine lost it."""


class Write(NamedTuple):
    document: int
    alias: str
    id: str
    row: Row | None
    """None deletes it."""


class _Encoded(NamedTuple):
    write: Write
    lines: bytes


def write_all(server: SearchClient, writes: Sequence[Write], version: int) -> dict[int, str]:
    """Send the writes, and return the documents that had a row refused, with the reason.

    Such a row is deleted, since its old form is out of date.
    """
    parts = batches((_encode(write, version) for write in writes), lambda each: len(each.lines), REQUEST_BYTES)
    refused = [refusal for part in parts for refusal in _send(server, part)]
    if stale := [write._replace(row=None) for write, _ in refused if write.row is not None]:
        write_all(server, stale, version)
    return {write.document: reason for write, reason in refused}


def _encode(write: Write, version: int) -> _Encoded:
    target = {"_index": write.alias, "_id": write.id, "version": version, "version_type": "external_gte"}
    return _Encoded(write, encode_lines([{"delete": target}] if write.row is None else [{"index": target}, write.row]))


def _send(server: SearchClient, part: list[_Encoded], waits: Sequence[float] = WAITS_S) -> Iterator[tuple[Write, str]]:
    try:
        items = server.send_lines(_PATH, b"".join(each.lines for each in part))["items"]
        answers = [answer for item in items for answer in item.values()]
    except RefusedError as error:
        if error.status not in (TOO_LARGE, BUSY, *UNAVAILABLE):
            raise
        if len(part) > 1 and error.status not in UNAVAILABLE:
            yield from _send(server, part[: len(part) // 2], waits)
            yield from _send(server, part[len(part) // 2 :], waits)
            return
        cause = "it is too large" if error.status == TOO_LARGE else str(error)
        answers = [{"status": error.status, "error": cause}] * len(part)
    again, reason = [], ""
    for each, answer in zip(part, answers, strict=True):
        status = answer["status"]
        if "error" not in answer or status == SUPERSEDED:
            continue
        reason = parse_reason(answer["error"])
        # An engine that is always too busy for one huge row lacks the memory for it.
        is_too_large = status == TOO_LARGE or (status == BUSY and not waits and len(each.lines) > REQUEST_BYTES)
        if each.write.row and (is_too_large or (status == BAD_ROW and answer["error"].get("type") != _CLOSED)):
            yield each.write, reason
        elif status in (BUSY, *UNAVAILABLE) and waits:
            again.append(each)
        else:
            refusal = IndexGoneError if status == MISSING else RefusedError
            raise refusal(f"{server.location} takes no rows: {reason}", status)
    if again:
        time.sleep(waits[0])
        yield from _send(server, again, waits[1:])
