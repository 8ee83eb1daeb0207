"""The commands that write reports: check and compare."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import simlib
from simlib.cli.arguments import (
    PATHS_HELP,
    Commands,
    add_command,
    add_html_language,
    add_json,
    add_reading,
    reading,
    share,
)

if TYPE_CHECKING:
    from simlib.check.options import CheckOptions

OWN_SITE = ""


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, check)
    parser.add_argument("paths", nargs="*", metavar="PATH", help=f"URLs, {PATHS_HELP}")
    _add_reporting(parser)
    group = parser.add_argument_group("narrowing the sources")
    group.add_argument("--before", metavar="DATE", help="only those published, or else first seen, before this")
    group.add_argument(
        "--exclude-site",
        action="append",
        nargs="?",
        const=OWN_SITE,
        default=[],
        metavar="SITE",
        help="none from this site or its subdomains; with no SITE, none from the site of the document's own URL",
    )
    group.add_argument("--category", metavar="NAME", help="only those that the classifier gives this category")
    about = "don't ask Elasticsearch for further candidates, which is slow beside the fingerprints"
    parser.add_argument("--no-search-engine", dest="search_engine", action="store_false", help=about)
    about = "don't look for translations and deep rewording, though `simlib semantic enable` has turned that on"
    parser.add_argument("--no-semantic", dest="semantic", action="store_const", const=False, help=about)
    add_reading(parser)

    parser = add_command(commands, compare)
    parser.add_argument("a", metavar="A", help="the document to check; or alone, a folder or a file of rows")
    # With nargs="?", argparse would refuse `compare A --json B`.
    parser.add_argument("b", metavar="B", help="what it may have been copied from").required = False
    parser.usage = "%(prog)s [options] A B\n       %(prog)s [options] FOLDER"
    _add_reporting(parser)
    about = "look for translations and deep rewording too, with a language model"
    parser.add_argument("--semantic", action=argparse.BooleanOptionalAction, help=about)
    parser.add_argument("--model", metavar="NAME", help="as --semantic, with this Hugging Face model or folder")
    add_reading(parser)


def _add_reporting(parser: argparse.ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--html", type=Path, metavar="OUT", help="also write a self-contained HTML report")
    add_html_language(parser)
    parser.add_argument("--fail-above", type=share, metavar="X", help="exit with 1 if a score is above X (0 to 1)")
    group = parser.add_argument_group("leaving text out of the score")
    for name, about in (
        ("quotations", "text in quotation marks"),
        ("references", "the entries under a heading such as References or 参考文献"),
        ("boilerplate", "passages that many different documents hold"),
    ):
        group.add_argument(f"--exclude-{name}", dest="exclude", action="append_const", const=name, help=about)
    many: dict[str, Any] = {"action": "append", "default": []}
    group.add_argument("--template", type=Path, metavar="PATH", help="set wording, such as a declaration", **many)
    group.add_argument("--min-words", type=int, default=0, metavar="N", help="passages shorter than this")
    group.add_argument("--exclude-source", metavar="ID", help="what only this source holds; an id or a URL", **many)


def _checking(options: argparse.Namespace, **more: Any) -> "CheckOptions":
    from simlib.check.options import CheckOptions

    return CheckOptions(
        exclude=options.exclude or (),
        templates=options.template,
        min_words=options.min_words,
        exclude_sources=options.exclude_source,
        source_texts=options.html is not None,
        **more,
    )


def check(options: argparse.Namespace) -> int:
    """Report what each document shares with the corpus.

    Nothing is stored.
    """
    from simlib.cli.console import Problems, progress_bars
    from simlib.cli.presenting import present
    from simlib.readers.inputs import read_arguments

    sites, paths = options.exclude_site, options.paths
    if not paths and sites and sites[-1]:  # In `check --exclude-site draft.html` the flag has no value.
        sites, paths = [*sites[:-1], OWN_SITE], sites[-1:]
    if not paths:
        raise simlib.SimlibError("name the files, folders or URLs to check")
    narrowing = {"before": options.before, "exclude_sites": sites, "exclude_own_site": OWN_SITE in sites}
    methods = {"search_engine": options.search_engine, "semantic": options.semantic}
    checking = _checking(options, category=options.category, **methods, **narrowing)
    problems = Problems()
    with progress_bars(streaming=options.json) as progress:
        items = problems.watch(read_arguments(paths, reading(options), progress))
        with simlib.Corpus.open() as corpus:
            reports = corpus.check_all(items, progress=progress, **vars(checking))
            return present(reports, options, problems, progress.stop)


def compare(options: argparse.Namespace) -> int:
    """Report what A shares with B alone; or, given only A, which of its documents share text with each other.

    The corpus is not used, and nothing is stored.
    """
    from simlib.cli.console import Problems, progress_bars
    from simlib.cli.presenting import present
    from simlib.comparison import compare_documents as compare
    from simlib.readers.inputs import read_arguments

    checking = _checking(options, semantic=options.model or options.semantic)
    if options.b is None:
        return _compare_submissions(options, checking)
    if options.a == options.b == "-":
        raise simlib.SimlibError("only one of A and B can be standard input")
    problems = Problems()
    with progress_bars(streaming=options.json) as progress:
        a, b = read_arguments([options.a], reading(options), progress), read_arguments([options.b], reading(options))
        reports = compare(problems.watch(a), problems.watch(b), checking)
        return present(reports, options, problems, progress.stop)


def _compare_submissions(options: argparse.Namespace, checking: "CheckOptions") -> int:
    from simlib.cli.console import Problems, progress_bars
    from simlib.cli.presenting import check_destination, present_pairs
    from simlib.comparison import compare_submissions
    from simlib.readers.inputs import read_arguments

    if options.html:
        check_destination(options.html)
    # The last run's report, saved in the folder, quotes everyone and would be paired with them all.
    earlier = {os.path.abspath(options.html)} if options.html else set()  # noqa: PTH100
    problems = Problems()
    with progress_bars() as progress:
        items = (item for item in read_arguments([options.a], reading(options), progress) if item.id not in earlier)
        compared = compare_submissions(problems.watch(items), checking, progress)
    return present_pairs(compared, options, problems)
