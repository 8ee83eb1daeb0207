"""Search that needs no engine. The corpus's own indexes propose documents, and their texts decide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.corpus import Corpus
from simlib.document import Document, DocumentVersion
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.order import age
from simlib.search import search as searching
from simlib.search.results import Highlight, Hit, SearchMethod, SearchResponse
from simlib.store import documents, texts
from simlib.store.database import Database
from simlib.text.tokens import Tokens, tokenize
from simlib.web.pagination import collections_among, number_of

WAYS: list[SearchMethod] = ["ids", "titles", "passages", "keywords"]
CANDIDATES = 200  # by titles, and as many by keywords
CONTEXT, HIGHLIGHTS, LONGEST_HIGHLIGHT = 60, 3, 400  # characters on either side; of one hit; characters
# A hit's score is that of the way that found it, plus its share or cosine, which is at most 1.
BY_ID, BY_TITLE, BY_PASSAGE = 6.0, 4.0, 2.0

Range = tuple[int, int]


class _Proposal(NamedTuple):
    score: float
    passages: Sequence[Range] = ()


def search(corpus: Corpus, query: str, collection: str | None, limit: int) -> SearchResponse:
    """Through the engine if there is one and it answers."""
    if not query.strip():
        raise SimlibError("give words to search for", "empty_query")
    with corpus.database.reading():
        collections_among(corpus.database, collection)
    phrases, trouble = searching.phrases_of(query)[0], None
    if corpus.elasticsearch_url:
        try:
            found = corpus.search(query, collection=collection, limit=limit)
            return SearchResponse(found.total, found.hits, ["engine"], found.waiting)
        except SimlibError as error:
            trouble = str(error)
    hits = _hits(corpus, _proposals(corpus, query.strip(), collection), phrases, collection)
    return SearchResponse(len(hits), hits[:limit], WAYS, engine_error=trouble)


def _proposals(corpus: Corpus, query: str, collection: str | None) -> dict[int, _Proposal]:
    """By document. A better way's takes the place of a worse one's."""
    database, asked = corpus.database, Document("", query, "")
    _index_titles(database)
    relatives = corpus.related(asked, limit=CANDIDATES).related
    sources = corpus.check(asked, search_engine=False, semantic=False).sources
    with database.reading():
        found = {number_of(database, r.collection, r.id, r.version, r.id_scope): _Proposal(r.score) for r in relatives}
        for source in sources:
            ranges = [(passage.source_start, passage.source_end) for passage in source.passages]
            found[number_of(database, source.collection, source.id, source.version, source.id_scope)] = _Proposal(
                BY_PASSAGE + source.score, ranges
            )
        for number, title in database.run("titles_from", start=documents.without_nul(query), limit=CANDIDATES):
            if title.casefold().startswith(query.casefold()):
                found[number] = _Proposal(BY_TITLE + len(query) / len(title))
        named = documents.with_id(database, collections_among(database, collection), query)
        found |= {each.number: _Proposal(BY_ID) for each in named}
    return {number: proposal for number, proposal in found.items() if number is not None}


def _index_titles(database: Database) -> None:
    with database.reading():
        if database.run("counter", name="titles_indexed"):
            return
    with database.writing():
        database.run("index_titles")
        database.run("note_titles_indexed")


def _hits(corpus: Corpus, proposals: dict[int, _Proposal], phrases: list[str], collection: str | None) -> list[Hit]:
    """One that only keywords proposed must hold every word and phrase, as with the engine."""
    database, folding = corpus.database, corpus.index.folding
    batch = tokenize([phrase.encode() for phrase in phrases], folding)
    wanted = [batch.of(at).hashes for at in range(len(phrases))]
    with database.reading():
        stored = documents.get_documents(database, list(proposals))
        rows = list(texts.read_texts(database, {n: s for n, s in stored.items() if collection in (None, s.collection)}))
    batch, titles = (
        tokenize(each, folding) for each in ([text for _, text in rows], [(s.title or "").encode() for s, _ in rows])
    )
    ranked: list[tuple[float, DocumentVersion, list[Highlight]]] = []
    for at, (document, text) in enumerate(rows):
        score, passages = proposals[document.number]
        places = [_occurrences(batch.of(at), phrase) for phrase in wanted]
        pairs = zip(places, wanted, strict=True)
        if score >= BY_PASSAGE or all(own or _occurrences(titles.of(at), phrase) for own, phrase in pairs):
            marks = sorted(passages or {place for own in places for place in own})
            ranked.append((score, document, _highlights(text.decode(), marks)))
    ranked.sort(key=lambda row: (-row[0], age(row[1])))
    return [searching.hit_of(document, score, highlights) for score, document, highlights in ranked]


def _occurrences(tokens: Tokens, phrase: Array) -> list[Range]:
    firsts = np.arange(max(len(tokens.hashes) - len(phrase) + 1, 0) if len(phrase) else 0)
    for offset, token in enumerate(phrase):
        firsts = firsts[tokens.hashes[firsts + offset] == token]
    return list(zip(tokens.starts[firsts].tolist(), tokens.ends[firsts + len(phrase) - 1].tolist(), strict=True))


def _highlights(text: str, marks: Sequence[Range]) -> list[Highlight]:
    """Marks that are near each other share an excerpt."""
    groups: list[list[Range]] = []
    for start, end in marks:
        if groups and start <= groups[-1][-1][1]:
            groups[-1][-1] = groups[-1][-1][0], max(end, groups[-1][-1][1])
        elif groups and start - groups[-1][-1][1] < 2 * CONTEXT and end - groups[-1][0][0] < LONGEST_HIGHLIGHT:
            groups[-1].append((start, end))
        elif len(groups) < HIGHLIGHTS:
            groups.append([(start, end)])
    found = []
    for group in groups:
        first = max(group[0][0] - CONTEXT, 0)
        last = min(group[-1][1], group[0][0] + LONGEST_HIGHLIGHT) + CONTEXT
        shown = [(start - first, min(end, last) - first) for start, end in group if start < last]
        found.append(Highlight(text[first:last], shown))
    return found
