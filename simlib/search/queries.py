"""Builds the queries for the index of documents. A user's text is only ever a match's value, which has no syntax."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import Any

from simlib.search.results import Highlight

Query = dict[str, Any]

EXCERPT = 160  # characters
EXCERPTS = 3
MIN_RUNS = 2  # that a sentence shares with a hit; one alone is nearly always a common phrase
HITS_PER_SENTENCE = 3
# Where a cluster has a time-out for searches, one that reaches it would otherwise pass for complete.
WHOLE = {"allow_partial_search_results": "false"}
_SEARCHED = ["title^2", "text"]
_MARK = re.compile("<mark>(.*?)</mark>", re.DOTALL)


def full_text(required: Iterable[str], preferred: Iterable[str], filters: list[Query], limit: int) -> Query:
    """Return a query for the documents that hold all the `required` phrases, in their title or text."""
    clauses = {"must": _phrases(required), "should": _phrases(preferred), "filter": filters}
    return _build_search(clauses, limit, "text", EXCERPTS, count_all=True)


def like_sentence(sentence: str, filters: list[Query]) -> Query:
    """Return a query for the documents that hold most of a sentence's rarer runs of tokens, with an excerpt each."""
    runs = {"match": {"text.runs": {"query": sentence, "minimum_should_match": MIN_RUNS}}}
    return _build_search({"must": runs, "filter": filters}, HITS_PER_SENTENCE, "text.runs", 1, count_all=False)


def term_filters(**values: object) -> list[Query]:
    """Return a filter for each field whose value is not None."""
    return [{"term": {field: value}} for field, value in values.items() if value is not None]


def source_filters(before: int, category: str | None, sites: Sequence[str], name_key: int) -> list[Query]:
    """Return filters that keep documents which can't be a draft's source from taking the places of those that can."""
    barred = [{"terms": {"domains": sites}}, {"term": {"name_key": name_key}}]
    return [{"range": {"moment": {"lt": before}}}, {"bool": {"must_not": barred}}, *term_filters(category=category)]


def parse_highlights(hit: dict[str, Any]) -> list[Highlight]:
    return [_highlight(marked) for excerpts in hit.get("highlight", {}).values() for marked in excerpts]


def _phrases(phrases: Iterable[str]) -> list[Query]:
    return [{"multi_match": {"query": phrase, "type": "phrase", "fields": _SEARCHED}} for phrase in phrases]


def _build_search(clauses: Query, size: int, field: str, excerpts: int, count_all: bool) -> Query:
    """Return a search whose hits have only their ids, and `excerpts` from one field."""
    # The encoder escapes the stored text, so that only the engine's own tags are tags.
    highlight: Query = {"encoder": "html", "pre_tags": ["<mark>"], "post_tags": ["</mark>"], "order": "score"}
    highlight["fields"] = {field: {"fragment_size": EXCERPT, "number_of_fragments": excerpts}}
    answer = {"size": size, "track_total_hits": count_all, "_source": False, "highlight": highlight}
    return {"query": {"bool": clauses}, **answer}


def _highlight(marked: str) -> Highlight:
    """Parse a marked excerpt. Neighbouring marks, such as those of a phrase's terms, become one."""
    text, marks = "", list[tuple[int, int]]()
    for place, part in enumerate(map(html.unescape, _MARK.split(marked))):
        if place % 2:
            start = marks.pop()[0] if marks and not text[marks[-1][1] :].strip() else len(text)
            marks.append((start, len(text) + len(part)))
        text += part
    # The engine cuts only between words, and takes any stretch of Chinese without punctuation for one.
    first, last = (max(marks[0][0] - EXCERPT, 0), marks[-1][1] + EXCERPT) if marks else (0, EXCERPT)
    return Highlight(text[first:last], [(start - first, end - first) for start, end in marks])
