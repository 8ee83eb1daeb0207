"""What a kept store is asked. Nothing here runs a saved source or calls a service."""

import msgspec

from simlib.check import kept_reports
from simlib.crawl import source_table
from simlib.matches import digests, watches
from simlib.search import publish
from simlib.semantic import table
from simlib.web import checks


def stored_answers(corpus, report):
    """What is only read back."""
    database = corpus.database
    with database.reading():
        vectors = table.read_embeddings(database, list(range(200)))
        saved = list(source_table.get_sources_with_examples(database))
        [(running, _)] = database.run("running_crawls")
    answers = {
        "export": list(corpus.export()),
        "matches": list(corpus.matches(review="all")),
        "set_aside": corpus.set_aside(),
        "sources": saved,
        "watches": watches.list_watches(database),
        "digests": digests.list_digests(database),
        "report": kept_reports.load_reports(database, report),
        "unpublished": publish.count_unpublished(database),
        "running_crawl": running,
        "embeddings": {str(at): [each.extents.tolist(), each.vectors[:, :4].tolist()] for at, each in vectors.items()},
    }
    return msgspec.json.decode(msgspec.json.encode(answers))


def computed_answers(corpus, report):
    """What takes the indexes and the classifier. They are so plain that a better method would give the same."""
    texts = [row["text"].rpartition("\n\n") for row in corpus.export() if row["id"] in ("a0", "a4", "a8")]
    drafts, common = [{"id": at, "text": body} for at, (body, _, _) in enumerate(texts)], texts[0][2]
    checked = list(corpus.check_all(drafts, semantic=False))
    footer = corpus.check(common, semantic=False, exclude_sites=["early.example", "127.0.0.1"])
    return {
        "checks": [[each.score, each.sources[0].id] for each in checked],
        "from_overflow": [footer.score, footer.sources[0].id],
        "related": [each.id for answer in corpus.related_all(drafts) for each in answer.related[:1]],
        "groups": [[group.group, [member.id for member in group.members]] for group in corpus.groups()],
        "rescored": checks.rescore(corpus, report, 0, {"min_words": 3}).score,
        "categories": corpus.classify(),
    }
