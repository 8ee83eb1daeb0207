"""The command that checks a corpus and its services."""

from argparse import Namespace
from contextlib import closing
from typing import TYPE_CHECKING

from simlib.cli.arguments import DONE, Commands, add_command, add_json

if TYPE_CHECKING:
    from simlib.doctor.results import Diagnosis

FAULTY = 1


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, doctor)
    parser.add_argument("--full", action="store_true", help="make every document's keys again, not a sample's")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the sample (default: 0)")
    parser.add_argument("--repair", action="store_true", help="mend what can be made again from the stored texts")
    parser.add_argument(
        "--drop-damaged", action="store_true", help="repair, and remove the documents whose text is damaged"
    )
    add_json(parser)


def doctor(options: Namespace) -> int:
    """Check the corpus against its texts, and its services; say how to mend each fault.

    It changes nothing unless told to. Exit status: 0 sound, 1 a fault is left, 2 the database can't be opened.
    """
    from simlib import settings
    from simlib.cli.console import progress_bars, write_json
    from simlib.doctor.doctor import diagnose
    from simlib.store.database import existing_database

    how = {name: getattr(options, name) for name in ("full", "seed", "repair", "drop_damaged")}
    with progress_bars() as progress, closing(existing_database(settings.database_url())) as database:
        diagnosis = diagnose(database, settings.elasticsearch_url(), progress, **how)
    (write_json if options.json else _show)(diagnosis)
    return DONE if diagnosis.sound else FAULTY


def _show(diagnosis: "Diagnosis") -> None:
    from simlib.text.printable import one_line, pluralise

    lines = [f"Checked {diagnosis.database}", *(f"  {name:<15}{what}" for name, what in diagnosis.checked.items()), ""]
    lines += [f"Repaired ({finding.check}): {finding.problem}" for finding in diagnosis.repaired]
    for finding in diagnosis.findings:
        lines.append(f"{'FAULT' if finding.is_fault else 'Note'} ({finding.check}): {finding.problem}")
        lines += [*(f"    {example}" for example in finding.examples), f"  To mend: {finding.remedy}"]
    faults = sum(finding.is_fault for finding in diagnosis.findings)
    lines.append(
        f"{pluralise(faults, 'fault')}{'; mend them in this order' * (faults > 1)}." if faults else "No faults."
    )
    print(*map(one_line, lines), sep="\n")
