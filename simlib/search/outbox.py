"""Carries one batch from the outbox to the engine. No transaction is open while the engine works.

A batch is read and numbered under the writers' lock, and its number is the version of all its rows. So whatever the
order in which batches arrive, the engine ends with the latest state.
"""

from collections import defaultdict
from typing import NamedTuple

from simlib.batching import batches
from simlib.matches.listing import get_matches
from simlib.search.bulk import REQUEST_BYTES, Write, write_all
from simlib.search.indices import MARK, Indices
from simlib.search.mappings import Row, document_row, passage_rows
from simlib.store import counters, documents, set_aside, texts
from simlib.store.database import Database

STAGE = "publish"
BATCH_DOCUMENTS = 1000


class Batch(NamedTuple):
    generation: int
    number: int
    documents: dict[int, Row | None]
    """None for one that has been deleted."""
    passages: dict[int, list[Row]]
    """By copy."""
    most_passages: dict[int, int]


def take(database: Database, generation: int, only_erasures: bool = False) -> Batch | None:
    """Read and number the next batch, or return None if nothing waits."""
    with database.writing():
        due = database.run("next_in_outbox", generation=generation, erases=int(only_erasures), limit=BATCH_DOCUMENTS)
        if not due:
            return None
        stored = documents.get_documents(database, [row[0] for row in due])
        read = next(batches(texts.read_texts(database, stored), lambda each: len(each[1]), REQUEST_BYTES), [])
        rows: dict[int, Row | None] = {number: None for (number,) in due if number not in stored}
        rows |= {document.number: document_row(document, text) for document, text in read}
        numbers, passages = list(rows), defaultdict[int, list[Row]](list)
        for match in get_matches(database, numbers):
            if match.review != "dismissed":
                passages[match.copy.number] += passage_rows(match)
        most = dict(database.run("search_rows", numbers=numbers))
        grown = {copy: len(own) for copy, own in passages.items() if len(own) > most.get(copy, 0)}
        database.put("search_rows", ("document", "passages"), list(grown.items()))
        batch = Batch(generation, counters.take_numbers(database, "search"), rows, dict(passages), most | grown)
        database.run("take_from_outbox", generation=generation, numbers=numbers, batch=batch.number)
    return batch


def send(indices: Indices, batch: Batch) -> dict[int, str]:
    """Send a batch, and return the documents that the engine refused, with the reason."""
    texts_in, passages_in = indices.inlet("documents", batch.generation), indices.inlet("passages", batch.generation)
    writes = [Write(0, texts_in, MARK, {})]
    writes += [Write(number, texts_in, str(number), row) for number, row in batch.documents.items()]
    for copy, most in batch.most_passages.items():
        rows = dict(enumerate(batch.passages.get(copy, [])))
        writes += [Write(copy, passages_in, f"{copy}-{place}", rows.get(place)) for place in range(most)]
    return write_all(indices.server, writes, batch.number)


def finish(database: Database, batch: Batch, refused: dict[int, str]) -> dict[str, int]:
    """Strike off what has not changed since the batch was read, and count what this batch was the one to settle."""
    sent = {number: row for number, row in batch.documents.items() if row}
    quoted = {at: {at, *(row["source"]["number"] for row in batch.passages.get(at, []))} for at in sent}
    with database.writing():
        whose = {"generation": batch.generation, "batch": batch.number}
        done = {row[0] for row in database.run("finish_in_outbox", numbers=list(batch.documents), **whose)}
        database.run("acknowledge_batch", **whose)
        existing = {row[0] for row in database.run("existing_documents", numbers=list(set().union(*quoted.values())))}
        for number in (number for number in sent if not quoted[number] <= existing):
            # Versions refuse a late write only while the engine remembers the deletion, which a restart ends.
            database.run("erase_again", generation=batch.generation, document=number)
        database.run("clear_refused", numbers=list(done))
        for number in done & refused.keys():
            name = f"{sent[number]['id']}, in {sent[number]['collection']}"
            set_aside.put(database, STAGE, name, f"the search engine refused it: {refused[number]}", number)
    taken = (done & sent.keys()) - refused.keys()
    return {
        "documents": len(taken),
        "passages": sum(len(batch.passages.get(number, [])) for number in taken),
        "deleted": len(done - sent.keys()),
        "set_aside": len(done & refused.keys()),
    }
