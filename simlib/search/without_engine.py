"""Search that needs no engine. The corpus's own indexes propose documents, and their texts decide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simlib.check.check import check
from simlib.check.method import Fingerprints, Rewording
from simlib.check.options import CheckOptions
from simlib.document import Document, DocumentRef, DocumentVersion
from simlib.errors import SimlibError
from simlib.ingest.open_corpus import OpenCorpus
from simlib.jit import Array
from simlib.order import age
from simlib.progress import no_progress
from simlib.related.keyword_index import KeywordIndex
from simlib.related.related import RelatedOptions, find_related
from simlib.search import search as searching
from simlib.search.results import Highlight, Hit, SearchMethod, SearchResponse
from simlib.store import documents, texts
from simlib.store.counters import read_counter
from simlib.store.database import Database
from simlib.text.tokens import Tokens, tokenize

WAYS: list[SearchMethod] = ["ids", "titles", "passages", "keywords"]
CANDIDATES = 200  # by titles, and as many by keywords
CONTEXT, HIGHLIGHTS, MAX_HIGHLIGHT_LENGTH = 60, 3, 400  # characters on either side; of one hit; characters
# A hit's score is that of the way that found it, plus its share or cosine, which is at most 1.
BY_ID, BY_TITLE, BY_PASSAGE = 6.0, 4.0, 2.0

Range = tuple[int, int]


class _Proposal(NamedTuple):
    score: float
    passages: Sequence[Range] = ()


def search(corpus: OpenCorpus, query: str, collection: str | None, limit: int) -> SearchResponse:
    """Search through the engine if there is one and it answers, and otherwise in the corpus's own indexes."""
    if not query.strip():
        raise SimlibError("give words to search for", "empty_query")
    with corpus.database.reading():
        if collection is not None and collection not in documents.count_by_collection(corpus.database):
            raise SimlibError(f"there is no collection {collection!r}", "no_collection", collection=collection)
    phrases, trouble = searching.parse_query(query)[0], None
    if url := corpus.elasticsearch_url:
        try:
            found = searching.search(corpus.database, url, query, collection=collection, limit=limit)
            return SearchResponse(found.total, found.hits, ["engine"], found.waiting)
        except SimlibError as error:
            trouble = str(error)
    hits = _hits(corpus, _proposals(corpus, query.strip(), collection), phrases, collection)
    return SearchResponse(len(hits), hits[:limit], WAYS, engine_error=trouble)


def _proposals(corpus: OpenCorpus, query: str, collection: str | None) -> dict[int, _Proposal]:
    """Return the candidates by document number. A better way's proposal takes the place of a worse one's."""
    database, asked = corpus.database, Document("", query, "")
    _index_titles(database)
    [relatives] = find_related(KeywordIndex(database, None), [asked], RelatedOptions(limit=CANDIDATES), no_progress)
    [report] = check(corpus.index, [asked], [Fingerprints, Rewording], CheckOptions(), no_progress)
    with database.reading():
        found = {_find_number(database, each): _Proposal(each.score) for each in relatives.related}
        for source in report.sources:
            ranges = [(passage.source_start, passage.source_end) for passage in source.passages]
            found[_find_number(database, source)] = _Proposal(BY_PASSAGE + source.score, ranges)
        for number, title in database.run("titles_from", start=documents.replace_nul(query), limit=CANDIDATES):
            if title.casefold().startswith(query.casefold()):
                found[number] = _Proposal(BY_TITLE + len(query) / len(title))
        among = documents.count_by_collection(database) if collection is None else [collection]
        found |= {each.number: _Proposal(BY_ID) for each in documents.find_by_id(database, among, query)}
    return {number: proposal for number, proposal in found.items() if number is not None}


def _find_number(database: Database, document: DocumentRef) -> int | None:
    key = documents.name_key(document.collection, document.id, document.id_scope)
    versions = documents.get_versions(database, [key])[key]
    return next((each.number for each in versions if each.version == document.version), None)


def _index_titles(database: Database) -> None:
    with database.reading():
        if read_counter(database, "titles_indexed"):
            return
    with database.writing():
        database.run("index_titles")
        database.run("note_titles_indexed")


def _hits(corpus: OpenCorpus, proposals: dict[int, _Proposal], phrases: list[str], collection: str | None) -> list[Hit]:
    """Return the ranked hits. One that only keywords proposed must hold every word and phrase, as with the engine."""
    database, folding = corpus.database, corpus.index.folding
    batch = tokenize([phrase.encode() for phrase in phrases], folding)
    wanted = [batch.of(at).hashes for at in range(len(phrases))]
    with database.reading():
        stored = documents.get_documents(database, list(proposals))
        rows = list(texts.read_texts(database, {n: s for n, s in stored.items() if collection in (None, s.collection)}))
    batch = tokenize([text for _, text in rows], folding)
    titles = tokenize([(each.title or "").encode() for each, _ in rows], folding)
    ranked: list[tuple[float, DocumentVersion, list[Highlight]]] = []
    for at, (document, text) in enumerate(rows):
        score, passages = proposals[document.number]
        places = [_occurrences(batch.of(at), phrase) for phrase in wanted]
        pairs = zip(places, wanted, strict=True)
        if score >= BY_PASSAGE or all(own or _occurrences(titles.of(at), phrase) for own, phrase in pairs):
            marks = sorted(passages or {place for own in places for place in own})
            ranked.append((score, document, _highlights(text.decode(), marks)))
    ranked.sort(key=lambda row: (-row[0], age(row[1])))
    return [searching.make_hit(document, score, highlights) for score, document, highlights in ranked]


def _occurrences(tokens: Tokens, phrase: Array) -> list[Range]:
    firsts = np.arange(max(len(tokens.hashes) - len(phrase) + 1, 0) if len(phrase) else 0)
    for offset, token in enumerate(phrase):
        firsts = firsts[tokens.hashes[firsts + offset] == token]
    return list(zip(tokens.starts[firsts].tolist(), tokens.ends[firsts + len(phrase) - 1].tolist(), strict=True))


def _highlights(text: str, marks: Sequence[Range]) -> list[Highlight]:
    """Return excerpts around the marks. Marks that are near each other share one."""
    groups: list[list[Range]] = []
    for start, end in marks:
        if groups and start <= groups[-1][-1][1]:
            groups[-1][-1] = groups[-1][-1][0], max(end, groups[-1][-1][1])
        elif groups and start - groups[-1][-1][1] < 2 * CONTEXT and end - groups[-1][0][0] < MAX_HIGHLIGHT_LENGTH:
            groups[-1].append((start, end))
        elif len(groups) < HIGHLIGHTS:
            groups.append([(start, end)])
    found = []
    for group in groups:
        first = max(group[0][0] - CONTEXT, 0)
        last = min(group[-1][1], group[0][0] + MAX_HIGHLIGHT_LENGTH) + CONTEXT
        shown = [(start - first, min(end, last) - first) for start, end in group if start < last]
        found.append(Highlight(text[first:last], shown))
    return found
