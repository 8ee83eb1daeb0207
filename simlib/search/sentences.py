"""Asks the engine which stored documents resemble each sentence that no source covers yet."""

from collections.abc import Iterator
from itertools import pairwise

from simlib.batching import batches
from simlib.check.corpus_search import CorpusSearch
from simlib.errors import SimlibError
from simlib.identity import is_anonymous, site_name
from simlib.search import queries
from simlib.search.client import encode_lines, parse_reason
from simlib.search.indices import Indices
from simlib.store.documents import name_key
from simlib.text.tokens import SENTENCE, Tokens
from simlib.text.units import unit_bounds

MIN_TOKENS, MAX_TOKENS = 8, 60  # tokens in a query. A shorter sentence joins the next, and a longer one is cut.
MAX_CHARACTERS = 1000  # which keeps a query below the engine's limit on clauses, whatever lies between its tokens
SENTENCES_PER_CALL = 100
CALL_S = 30
_ANSWER = "filter_path=responses.status,responses.error,responses.hits.hits._id,responses.hits.hits.highlight"


def search_sentences(indices: Indices, search: CorpusSearch) -> Iterator[tuple[list[tuple[int, int, int, int]], str]]:
    """Yield each call's hits, as (document, draft, first token, last token), and its first error if it had one."""
    path = f"/{indices.alias('documents')}/_msearch?{_ANSWER}"
    for call in batches(_queries(search), lambda _: 1, SENTENCES_PER_CALL):
        lines = encode_lines(line for query, *_ in call for line in (queries.WHOLE, query))
        answers = indices.server.send_lines(path, lines, CALL_S)["responses"]
        errors = [parse_reason(answer["error"]) for answer in answers if "error" in answer]
        if len(errors) == len(answers):
            raise SimlibError(f"{indices.server.location} could not search: {errors[0]}")
        hits = [
            (int(hit["_id"]), draft, first, last)
            for (_, draft, first, last), answer in zip(call, answers, strict=True)
            for hit in answer.get("hits", {}).get("hits", [])
            if "highlight" in hit
        ]
        yield hits, errors[0] if errors else ""


def _queries(search: CorpusSearch) -> Iterator[tuple[queries.Query, int, int, int]]:
    drafts, rules = search.drafts, search.source_filter
    for number, draft in enumerate(drafts.documents):
        sites = [*rules.sites, *filter(None, [site_name(draft.url) if rules.own_site else None])]
        own = 0 if is_anonymous(draft) else name_key(draft.collection, draft.id, draft.id_scope)
        filters = queries.source_filters(rules.before, rules.category, sites, own)
        tokens, (start, end) = drafts.batch.of(number), drafts.batch.bounds[number : number + 2]
        is_open = ~(search.covered(number) | drafts.queries.blocked[start:end])
        for first, last in _sentences(tokens):
            if is_open[first:last].sum() >= MIN_TOKENS:
                text = draft.text[tokens.starts[first] : tokens.ends[last - 1]][:MAX_CHARACTERS]
                yield queries.like_sentence(text, filters), number, first, last


def _sentences(tokens: Tokens) -> Iterator[tuple[int, int]]:
    first, length = 0, len(tokens.hashes)
    for last in unit_bounds(tokens, SENTENCE).tolist():
        if last - first >= MIN_TOKENS and (last == length or length - last >= MIN_TOKENS):
            parts = -((first - last) // MAX_TOKENS)
            yield from pairwise(first + (last - first) * part // parts for part in range(parts + 1))
            first = last
