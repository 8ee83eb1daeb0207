"""Checks the database's own integrity, and its tables against one another."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from simlib.doctor.context import REPAIR, RESTORE, CheckupContext, Fault, note
from simlib.progress import Progress
from simlib.semantic.table import INDEX, SHARD_BITS
from simlib.store import documents
from simlib.store.connection import expected_tables
from simlib.store.database import Database, is_postgresql
from simlib.store.work_queue import count_pending, make_pending
from simlib.text.printable import pluralise

_SALVAGE = f"{RESTORE}; or save what can be read with `simlib export`, and ingest that into a new corpus"


def check_integrity(context: CheckupContext) -> Iterator[Fault]:
    if is_postgresql(context.database.location):
        damage, looked_at = "postgresql_damage", "the server's record of damage"
    else:
        damage = "sqlite_damage_in_full" if context.full else "sqlite_damage"
        looked_at = f"SQLite's {'full' if context.full else 'quick'} integrity check"
    if found := [row[0] for row in context.rows(damage)]:
        yield Fault("the database is damaged", _SALVAGE, examples=found)
    with context.database.reading():
        wanted, present = expected_tables().keys() - {"migrations"}, context.database.table_names()
    if lacking := wanted.difference(present):
        yield Fault(f"it lacks {pluralise(len(lacking), 'table')}", _SALVAGE, examples=sorted(lacking))
    context.checked["database"] = f"{looked_at}, and {pluralise(len(wanted), 'table')}"


def check_counts(context: CheckupContext) -> Iterator[Fault]:
    if wrong := context.rows("miscounted_collections"):
        names = [name or f"one that has lost its name, and will be {_recovered_name(key)}" for key, name, _ in wrong]
        yield Fault(f"the count of {pluralise(len(wrong), 'collection')} is wrong", REPAIR, _recount, names)
    if lagging := context.rows("lagging_counters"):
        yield Fault("numbers would be given out twice", REPAIR, _raise_counters, [name for name, _ in lagging])
    context.checked["counts"] = "collections and counters"


def check_derived(context: CheckupContext) -> Iterator[Fault]:
    """Check that what derives from documents, such as matches and embeddings, agrees with them."""
    if doubled := [row[0] for row in context.rows("doubled_documents")]:
        yield Fault(f"{pluralise(len(doubled), 'version')} stored twice", REPAIR, _drop_doubles, context.names(doubled))
    if orphans := Counter(place for place, _ in context.rows("orphans")):
        places = [f"{place}: {pluralise(count, 'document')}" for place, count in sorted(orphans.items())]
        yield Fault("rows outlive the documents that they derive from", REPAIR, _drop_orphans, places)
    if skipped := [row[0] for row in context.rows("never_matched")]:
        yield Fault(f"matching has passed over {pluralise(len(skipped), 'document')}", REPAIR, _queue_for_matching)
    if context.rows("misstamped_shards"):
        yield Fault("the embeddings disagree with their shards' checksums", REPAIR, _embed_again)
    context.checked["derived"] = "versions, matches, groups, categories, embeddings and kept reports"


def check_work(context: CheckupContext) -> Iterator[Fault]:
    with context.database.reading():
        passages = count_pending(context.database, "passages")
    if waiting := dict(context.rows("count_later_stages")) | ({"passages": passages} if passages else {}):
        stages = ", ".join(f"{stage} ({count:,})" for stage, count in waiting.items())
        yield note(f"documents wait for {stages}", "`simlib run` works through them")
    if count := context.rows("count_set_aside")[0][0]:
        yield note(f"{pluralise(count, 'item')} set aside", "see `simlib set-aside`; `simlib run --retry` tries again")
    if running := context.rows("running_crawls"):
        yield note(f"{pluralise(len(running), 'crawl')} begun and not ended", "`simlib crawl --join` goes on")
    context.checked["work"] = "pending and set-aside documents, and crawls"


def _recovered_name(key: int) -> str:
    return f"recovered-{key:x}"


def _recount(database: Database, progress: Progress) -> None:
    with database.writing():
        for key, name, change in database.run("miscounted_collections"):
            recovered = _recovered_name(key)
            new = key if name else documents.collection_key(recovered)
            for number, id, scope in [] if name else database.run("ids_in_collection", collection=key):
                keys = [documents.name_key(recovered, msgspec.json.decode(id), each) for each in (scope, None)]
                database.run("move_document", number=number, collection=new, name_key=keys[0], id_key=scope and keys[1])
                documents.propagate_change(database, [number])
            database.run("count_in_collection", number=new, name=name or recovered, change=int(change))
        database.run("drop_empty_collections")


def _raise_counters(database: Database, progress: Progress) -> None:
    with database.writing("merging"):
        database.lock("documents")
        for name, value in database.run("lagging_counters"):
            database.run("set_counter", name=name, value=value or 0)


def _drop_doubles(database: Database, progress: Progress) -> None:
    with database.writing():
        documents.remove(database, [row[0] for row in database.run("doubled_documents")])


def _drop_orphans(database: Database, progress: Progress) -> None:
    with database.erasing(), database.writing():
        documents.remove(database, sorted({number for _, number in database.run("orphans")}))


def _queue_for_matching(database: Database, progress: Progress) -> None:
    with database.writing():
        make_pending(database, "matches", [row[0] for row in database.run("never_matched")])


def _embed_again(database: Database, progress: Progress) -> None:
    with database.writing():
        for (shard,) in database.run("misstamped_shards"):
            bounds = {"first": shard << SHARD_BITS, "stop": shard + 1 << SHARD_BITS}
            numbers = [row[0] for row in database.run("digests_between", **bounds)]
            database.run("on_delete_embeddings_2", numbers=numbers)
            database.put("embedding_shards", ("number", "stamp"), [(shard, 0)])
            make_pending(database, INDEX, numbers)
