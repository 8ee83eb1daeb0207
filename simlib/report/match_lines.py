"""Stored matches and digests, as lines for a terminal and as CSV."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

from simlib.matches.results import Digest, DigestEntry, Match, MatchedDocument
from simlib.report.wording import percent
from simlib.text.printable import one_line, pluralise
from simlib.text.spreadsheet import format_cell

_DOCUMENT = ("id", "collection", "version", "title", "url", "published", "first_seen", "category")
_PASSAGE = ("kind", "start", "end", "source_start", "source_end", "text", "source_text")


def match_lines(match: Match | DigestEntry) -> Iterator[str]:
    doubt = "; who was first is uncertain" if match.order_uncertain else ""
    mark = f"; {match.review}" if isinstance(match, Match) and match.review != "unreviewed" else ""
    copy, source = ("one", "other") if match.order_uncertain else ("later", "earlier")
    size = f"{percent(match.score)} of the {copy}, {pluralise(match.words, 'word')}"
    yield f"#{match.copy.number}:{match.source.number}  {size}{doubt}{mark}"
    yield f"  {copy:<8} {_describe(match.copy)}"
    yield f"  {source:<8} {_describe(match.source)}"


def digest_lines(digest: Digest) -> Iterator[str]:
    noun = "match" if digest.count == 1 else "matches"
    yield one_line(f"{digest.collection}, {digest.made[:10]}: {digest.count:,} new {noun}")
    for notice in digest.matches:
        yield from match_lines(notice)
        yield f"           “{one_line(' '.join(notice.excerpt.split()))}”"
    if left := digest.count - len(digest.matches):
        yield f"`simlib matches` has the other {left:,}."


def write_csv(matches: Iterable[Match], file: TextIO) -> None:
    """Write matches as CSV, with a row for each passage."""
    writer, sides = csv.writer(file), [f"{side}_{name}" for side in ("copy", "source") for name in _DOCUMENT]
    writer.writerow(
        ["found", "score", "words", "order_uncertain", *sides, *_PASSAGE, "review", "copy_id_scope", "source_id_scope"]
    )
    for match in matches:
        shared = [match.found, round(match.score, 4), match.words, match.order_uncertain]
        shared += [getattr(party, name) for party in (match.copy, match.source) for name in _DOCUMENT]
        for passage in match.passages:
            more = match.review, match.copy.id_scope, match.source.id_scope
            writer.writerow(map(format_cell, [*shared, *(getattr(passage, name) for name in _PASSAGE), *more]))


def _describe(party: MatchedDocument) -> str:
    date = party.published[:10] if party.published else f"first seen {(party.first_seen or '')[:10]}"
    version = f", version {party.version}" if party.version > 1 else ""
    scope = f", {party.id_scope}" if party.id_scope else ""
    return one_line(f"{party.id} ({party.collection}{scope}{version}; {date})")
