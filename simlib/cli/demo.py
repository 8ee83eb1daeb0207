"""Check two sample drafts against a sample archive.

It uses a scratch store, and leaves your corpus alone.
"""

from pathlib import Path

import simlib
from simlib.cli.command import Context, Parser
from simlib.sample import SAMPLE


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--html", type=Path, metavar="OUT", help="where to write the report (default: a new folder)")


def run(context: Context) -> None:
    import tempfile

    from simlib.cli.precompile import compile_rare_paths
    from simlib.cli.reports import check_destination, print_reports, write_html

    context.say("Checking two drafts against a small archive. The first run compiles for about a minute.")
    out = context.html or Path(tempfile.mkdtemp(prefix="simlib-demo-")) / "report.html"
    check_destination(out)
    with tempfile.TemporaryDirectory() as scratch, simlib.Corpus.open(f"sqlite:///{scratch}/corpus.db") as corpus:
        corpus.ingest(SAMPLE / "archive.jsonl", collection="archive")
        reports = list(corpus.check_all(SAMPLE / "drafts.jsonl", collection="drafts", source_texts=True))
    compile_rare_paths()
    print_reports(reports, in_full=True)
    write_html(reports, out)
    context.print(f"Open the report in a browser: {out.absolute()}")
    context.print("Next: `simlib ingest YOUR_ARCHIVE`, then `simlib check YOUR_DRAFT --html report.html`")
