"""Check the corpus against its texts, and its services; say how to mend each fault.

It changes nothing unless told to. Exit status: 0 sound, 1 a fault is left, 2 the database can't be opened.
"""

from contextlib import closing

from simlib.cli.command import Context, Parser
from simlib.text.printable import pluralise

FAULTY = 1


def add_arguments(parser: Parser) -> None:
    parser.add_switch("--full", "make every document's keys again, not a sample's")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the sample (default: 0)")
    parser.add_switch("--repair", "mend what can be made again from the stored texts")
    parser.add_switch("--drop-damaged", "repair, and remove the documents whose text is damaged")
    parser.add_json()


def run(context: Context) -> None:
    from simlib import settings
    from simlib.doctor.doctor import diagnose
    from simlib.store.connection import connect_database

    options = context.pick("full", "seed", "repair", "drop_damaged")
    with closing(connect_database(settings.database_url())) as database:
        diagnosis = diagnose(database, settings.elasticsearch_url(), context.progress, **options)
    lines = [f"Checked {diagnosis.database}", *(f"  {name:<15}{what}" for name, what in diagnosis.checked.items()), ""]
    lines += [f"Repaired ({finding.check}): {finding.problem}" for finding in diagnosis.repaired]
    for finding in diagnosis.findings:
        lines.append(f"{'FAULT' if finding.is_fault else 'Note'} ({finding.check}): {finding.problem}")
        lines += [*(f"    {example}" for example in finding.examples), f"  To mend: {finding.remedy}"]
    faults = sum(finding.is_fault for finding in diagnosis.findings)
    verdict = f"{pluralise(faults, 'fault')}{'; mend them in this order' * (faults > 1)}." if faults else "No faults."
    context.show(diagnosis, *lines, verdict)
    context.set_status(FAULTY, not diagnosis.sound)
