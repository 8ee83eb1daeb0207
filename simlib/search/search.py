"""Full-text search. The engine finds and highlights; the store says which documents exist, and what they are."""

import re
from collections.abc import Iterator
from urllib.parse import urlencode

from simlib.document import DocumentVersion
from simlib.errors import SimlibError, coded
from simlib.identity import site_name
from simlib.language.lexicon import load_lexicon
from simlib.progress import Progress, no_progress
from simlib.search import queries
from simlib.search.generations import open_generations
from simlib.search.publish import catch_up, require_url
from simlib.search.results import LIMIT, Highlight, Hit, SearchResults
from simlib.store import documents
from simlib.store.database import Database
from simlib.store.selection import resolve_collection
from simlib.text.words import split_words

MAX_QUERY_LENGTH = 2000  # characters
MAX_PHRASES = 250  # Each is asked of two fields, and the engine takes about 1,024 clauses.
MAX_HITS = 1000
_QUOTED = re.compile(r'["＂“”]([^"＂“”]*)["＂“”]|「([^」]*)」|『([^』]*)』')


def search(
    database: Database,
    url: str | None,
    query: str,
    *,
    limit: int = LIMIT,
    collection: str | None = None,
    site: str | None = None,
    category: str | None = None,
    progress: Progress = no_progress,
) -> SearchResults:
    """Return the documents that hold every word of the query and every phrase in quotes, after sending what waits."""
    url = require_url(url)
    if not 0 < limit <= MAX_HITS:
        raise SimlibError(f"the limit must be from 1 to {MAX_HITS:,}")
    if collection is not None:
        with database.reading():
            collection = resolve_collection(documents.count_by_collection(database), collection)
    if category is not None:
        from simlib.classify.category_index import resolve_category

        category = resolve_category(database, category, progress)
    filters = queries.term_filters(collection=collection, domains=site_name(site) or site, category=category)
    body = queries.full_text(*parse_query(query), filters, limit)
    with open_generations(database, url) as generations:
        waiting, indices = catch_up(generations, progress), generations.indices
        path = f"/{indices.alias('documents')}/_search?{urlencode(queries.WHOLE)}"
        hits = indices.server.call("POST", path, body)["hits"]
    by_number = {int(hit["_id"]): hit for hit in hits["hits"]}
    with database.reading():
        stored = documents.get_documents(database, list(by_number))
    existing = {at: hit for at, hit in by_number.items() if at in stored}
    found = [make_hit(stored[at], hit["_score"], queries.parse_highlights(hit)) for at, hit in existing.items()]
    return SearchResults(hits["total"]["value"] - len(by_number) + len(found), found, waiting)


def parse_query(query: str) -> tuple[list[str], list[str]]:
    """Return the phrases that a document must hold, and those that rank it higher: the unquoted words together."""
    if len(query) > MAX_QUERY_LENGTH:
        raise SimlibError(f"the query is longer than {MAX_QUERY_LENGTH:,} characters; use `simlib check` for a text")
    query = query.encode(errors="replace").decode()
    quoted = ["".join(groups) for groups in _QUOTED.findall(query)]
    loose = _QUOTED.sub(" ", query)
    words = list(_words(loose))
    required = list(dict.fromkeys([*(phrase for phrase in quoted if any(_words(phrase))), *words]))
    if not required:
        raise SimlibError(coded("no_query_words"))
    if len(required) > MAX_PHRASES:
        raise SimlibError(f"the query has more than {MAX_PHRASES} words; quote it, or use `simlib check` for a text")
    return required, [loose] if len(words) > 1 else []


def _words(text: str) -> Iterator[str]:
    """Yield the words. Chinese is cut by the dictionary. What only punctuation parts, as in 3.5, stays together."""
    words = split_words([text.encode()], load_lexicon()).words
    spans = list[tuple[int, int]]()
    for start, end in zip(words.starts.tolist(), words.ends.tolist(), strict=True):
        is_joined = spans and start == spans[-1][1] + 1 and text[start - 1] in ".'’-_/:@"
        spans.append((spans.pop()[0] if is_joined else start, end))
    return (text[start:end] for start, end in spans)


def make_hit(stored: DocumentVersion, score: float, highlights: list[Highlight]) -> Hit:
    details = stored.title, stored.url, stored.published, stored.category
    return Hit(stored.id, stored.collection, stored.version, *details, score, highlights, id_scope=stored.id_scope)
