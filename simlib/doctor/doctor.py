"""Checking a store against its texts, and its services; and mending what can be made again.

The checks read a little at a time, each in a snapshot, so a corpus may be in use meanwhile.
"""

from collections.abc import Iterator
from typing import cast

from simlib.doctor import indexes, postings, services, tables, texts
from simlib.doctor.context import RESTORE, Check, CheckupContext, Fault, ReadOnly, note
from simlib.doctor.results import Diagnosis
from simlib.errors import SimlibError
from simlib.progress import Progress
from simlib.store import sql
from simlib.store.database import Database, migrations_done

OF_STORE: dict[str, Check] = {
    "database": tables.integrity,
    "counts": tables.counts,
    "texts": texts.digests,
    "derived": tables.derived,
    "segments": indexes.segments,
    "postings": postings.postings,
    "work": tables.work,
    "search engine": services.engine,
    "model": services.model,
}
OF_MACHINE: dict[str, Check] = {"disk": services.disk, "kernels": services.kernels}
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
    """After any repairs it checks again, so the findings are what is left."""

    def examined() -> tuple[dict[str, str], list[tuple[str, Fault]]]:
        visit = CheckupContext(cast(Database, ReadOnly(database)), elasticsearch_url, full, seed, progress)
        return visit.checked, list(_troubles(visit))

    (checked, troubles), repaired = examined(), []
    for check, trouble in troubles if repair or drop_damaged else ():
        if trouble.mend and (drop_damaged or not trouble.is_loss):
            trouble.mend(database, progress)
            repaired.append(trouble.finding(check))
        elif trouble.is_fault and check in FOUNDATIONS:
            break
    if repaired:
        checked, troubles = examined()
    findings = [trouble.finding(check) for check, trouble in troubles]
    return Diagnosis(database.location, not any(each.is_fault for each in findings), checked, findings, repaired)


def _troubles(visit: CheckupContext) -> Iterator[tuple[str, Fault]]:
    unready = list(_guarded(_schema, visit))
    yield from (("database", trouble) for trouble in unready)
    for name, check in (OF_MACHINE if unready else OF_STORE | OF_MACHINE).items():
        yield from ((name, trouble) for trouble in _guarded(check, visit))


def _guarded(check: Check, visit: CheckupContext) -> Iterator[Fault]:
    try:
        yield from check(visit)
    except Exception as error:  # Damaged rows can hold anything, and the other checks must still have their say.
        cause = str(error) if isinstance(error, SimlibError) else repr(error)
        yield Fault(f"the check could not finish: {cause}", f"mend that, and what else is listed; or {RESTORE}")


def _schema(visit: CheckupContext) -> Iterator[Fault]:
    done, known = migrations_done(visit.database), len(sql.migrations())
    if not done:
        yield Fault("it holds no corpus", f"check SIMLIB_HOME and SIMLIB_DATABASE_URL; {RESTORE}; or `simlib ingest`")
    elif done > known:
        yield Fault("a newer simlib wrote it", "upgrade simlib")
    elif done < known:
        yield note("an older simlib wrote it, so it was not checked", "back it up; `simlib status` then upgrades it")
