"""Checks a store against its texts, checks its services, and repairs what can be derived again.

The checks read a little at a time, each in a snapshot, so a corpus may be in use meanwhile.
"""

from collections.abc import Iterator
from typing import cast

from simlib.doctor import indexes, postings, services, tables, texts
from simlib.doctor.context import RESTORE, Check, CheckupContext, Fault, ReadOnlyDatabase, note
from simlib.doctor.results import Diagnosis
from simlib.errors import SimlibError
from simlib.progress import Progress
from simlib.store import sql
from simlib.store.connection import count_migrations
from simlib.store.database import Database

STORE_CHECKS: dict[str, Check] = {
    "database": tables.check_integrity,
    "counts": tables.check_counts,
    "texts": texts.check_texts,
    "derived": tables.check_derived,
    "segments": indexes.check_segments,
    "postings": postings.check_postings,
    "work": tables.check_work,
    "search engine": services.check_engine,
    "model": services.check_model,
}
MACHINE_CHECKS: dict[str, Check] = {"disk": services.check_disk, "kernels": services.check_kernels}
FOUNDATIONS = ("database", "counts", "texts")  # Nothing is built again on one of these that is still at fault.


def diagnose(
    database: Database,
    elasticsearch_url: str | None,
    progress: Progress,
    *,
    full: bool = False,
    seed: int = 0,
    repair: bool = False,
    drop_damaged: bool = False,
) -> Diagnosis:
    """Run all checks, and repair if asked to. After repairs it checks again, so the findings are what is left."""

    def examine() -> tuple[dict[str, str], list[tuple[str, Fault]]]:
        context = CheckupContext(cast(Database, ReadOnlyDatabase(database)), elasticsearch_url, full, seed, progress)
        return context.checked, list(_find_faults(context))

    (checked, faults), repaired = examine(), []
    for check, fault in faults if repair or drop_damaged else ():
        if fault.repair and (drop_damaged or not fault.is_loss):
            fault.repair(database, progress)
            repaired.append(fault.finding(check))
        elif fault.is_fault and check in FOUNDATIONS:
            break
    if repaired:
        checked, faults = examine()
    findings = [fault.finding(check) for check, fault in faults]
    return Diagnosis(database.location, not any(each.is_fault for each in findings), checked, findings, repaired)


def _find_faults(context: CheckupContext) -> Iterator[tuple[str, Fault]]:
    unready = list(_run_check(_check_schema, context))
    yield from (("database", fault) for fault in unready)
    for name, check in (MACHINE_CHECKS if unready else STORE_CHECKS | MACHINE_CHECKS).items():
        yield from ((name, fault) for fault in _run_check(check, context))


def _run_check(check: Check, context: CheckupContext) -> Iterator[Fault]:
    try:
        yield from check(context)
    except Exception as error:  # Damaged rows can hold anything, and the other checks must still have their say.
        cause = str(error) if isinstance(error, SimlibError) else repr(error)
        yield Fault(f"the check could not finish: {cause}", f"mend that, and what else is listed; or {RESTORE}")


def _check_schema(context: CheckupContext) -> Iterator[Fault]:
    done, known = count_migrations(context.database), len(sql.migrations())
    if not done:
        yield Fault("it holds no corpus", f"check SIMLIB_HOME and SIMLIB_DATABASE_URL; {RESTORE}; or `simlib ingest`")
    elif done > known:
        yield Fault("a newer simlib wrote it", "upgrade simlib")
    elif done < known:
        yield note("an older simlib wrote it, so it was not checked", "back it up; `simlib status` then upgrades it")
