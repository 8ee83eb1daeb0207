"""The main job on a built-in sample."""

import argparse
from pathlib import Path

import simlib
from simlib.cli.arguments import DONE, Commands, add_command
from simlib.sample import SAMPLE


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, demo)
    parser.add_argument("--html", type=Path, metavar="OUT", help="where to write the report (default: a new folder)")


def demo(options: argparse.Namespace) -> int:
    """Check two sample drafts against a sample archive.

    It uses a scratch store, and leaves your corpus alone.
    """
    import tempfile

    from simlib.cli.console import say
    from simlib.cli.precompile import compile_rare_paths
    from simlib.cli.presenting import check_destination, show, write_html

    say("Checking two drafts against a small archive. The first run compiles for about a minute.")
    out = options.html or Path(tempfile.mkdtemp(prefix="simlib-demo-")) / "report.html"
    check_destination(out)
    with tempfile.TemporaryDirectory() as scratch, simlib.Corpus.open(f"sqlite:///{scratch}/corpus.db") as corpus:
        corpus.ingest(SAMPLE / "archive.jsonl", collection="archive")
        reports = list(corpus.check_all(SAMPLE / "drafts.jsonl", collection="drafts", source_texts=True))
    compile_rare_paths()
    show(reports, [])
    write_html(reports, out)
    print(f"Open the report in a browser: {out.absolute()}")
    print("Next: `simlib ingest YOUR_ARCHIVE`, then `simlib check YOUR_DRAFT --html report.html`")
    return DONE
