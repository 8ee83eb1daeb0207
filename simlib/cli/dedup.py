"""The command that removes or groups near-duplicates."""

from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import simlib
from simlib.cli.arguments import (
    DONE,
    INCOMPLETE,
    PATHS_HELP,
    Commands,
    add_command,
    add_json,
    add_reading,
    reading,
    share,
)
from simlib.cli.runners import CLUSTERS, add_runner, chosen_cluster

if TYPE_CHECKING:
    from simlib.duplicates.method import Method
    from simlib.duplicates.results import Summary


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, dedup)
    parser.add_argument("paths", nargs="*", metavar="PATH", help=PATHS_HELP)
    parser.add_argument("--out", metavar="DIR", help="where the results go; needed with paths")
    parser.add_argument(
        "--threshold", type=share, default=0.8, help="the least similarity of a duplicate (default: 0.8)"
    )
    parser.add_argument(
        "--method",
        choices=["jaccard", "paragraphs"],
        default="jaccard",
        help="jaccard compares whole documents; paragraphs finds reprints and excerpts (default: jaccard)",
    )
    parser.add_argument(
        "--features",
        nargs="?",
        const="",
        metavar="MODEL",
        help="with paragraphs: give more weight to the words that a classifier selected (default: the current model)",
    )
    parser.add_argument("--category", metavar="NAME", help="compare only documents of this category; the others stay")
    parser.add_argument("--against-corpus", action="store_true", help="also remove what the corpus holds already")
    parser.add_argument("--format", choices=["jsonl", "parquet", "csv"], default="jsonl", help="of the kept rows")
    parser.add_argument("--overwrite", action="store_true", help="replace the results of an earlier run in DIR")
    add_json(parser)
    add_reading(parser)
    add_runner(parser, ("local", *CLUSTERS))


def dedup(options: Namespace) -> int:
    """Remove near-duplicates from files, or group those of the corpus.

    With paths, DIR gets kept.jsonl, removed.jsonl and summary.html. With none, nothing is removed.
    """
    from simlib.duplicates.classifier_options import chosen_method

    method = chosen_method(options.method, options.threshold, options.features)
    if options.runner in CLUSTERS and (options.against_corpus or not options.paths):
        wanted = "--against-corpus" if options.against_corpus else "grouping the corpus"
        raise simlib.SimlibError(f"{wanted} needs the store, which workers don't reach; use --runner local")
    if not options.paths:
        return _group_corpus(options, method)
    if not options.out:
        raise simlib.SimlibError("say where the results go, with --out DIR")
    if options.runner in CLUSTERS:
        return _clean_on_cluster(options, method)
    if remote := [path for path in (*options.paths, options.out) if path.startswith("hdfs://")]:
        raise simlib.SimlibError(f"{remote[0]} needs --runner hadoop or --runner spark")
    return _clean_files(options, method)


def _clean_on_cluster(options: Namespace, method: "Method") -> int:
    from simlib.cli.console import Problems, say
    from simlib.mapreduce.dedup import dedup_on

    problems = Problems()
    with chosen_cluster(options) as cluster:
        summary = dedup_on(
            cluster,
            options.paths,
            options.out,
            method,
            reading(options),
            category=options.category,
            output_format=options.format,
            overwrite=options.overwrite,
            on_problem=problems.tell,
            log=say,
        )
    _show(summary, options, grouping=False)
    return INCOMPLETE if problems.count else DONE


def _clean_files(options: Namespace, method: "Method") -> int:
    from simlib.cli.console import Problems, progress_bars
    from simlib.duplicates.dedup import dedup_into
    from simlib.duplicates.output import unfinished
    from simlib.readers.paths import read
    from simlib.report.duplicates import write_summary

    problems = Problems()
    with progress_bars() as progress:
        items = read(options.paths, reading(options), progress)
        with (
            simlib.Corpus.open() if options.against_corpus else nullcontext() as corpus,
            unfinished(Path(options.out), options.paths, options.overwrite) as folder,
        ):
            summary, pairs = dedup_into(
                folder,
                items,
                method,
                reading(options),
                output_format=options.format,
                corpus=corpus,
                category=options.category,
                on_problem=problems.tell,
                progress=progress,
            )
            write_summary(folder, summary, pairs)
    _show(summary, options, grouping=False)
    return INCOMPLETE if problems.count else DONE


def _group_corpus(options: Namespace, method: "Method") -> int:
    from simlib.cli.console import progress_bars, write_json
    from simlib.duplicates.duplicate_index import DuplicateIndex
    from simlib.duplicates.output import unfinished
    from simlib.report.duplicates import write_summary

    if options.against_corpus or options.format != "jsonl":
        raise simlib.SimlibError("--against-corpus and --format need the paths of the files to clean")
    with (
        progress_bars() as progress,
        simlib.Corpus.open() as corpus,
        unfinished(Path(options.out), [], options.overwrite) if options.out else nullcontext() as folder,
    ):
        duplicates = DuplicateIndex(corpus.database, method, progress, options.category)
        if options.json and not folder:
            for group in duplicates.groups():
                write_json(group)
            return DONE
        summary, pairs = duplicates.summary(folder)
        if folder:
            write_summary(folder, summary, pairs, grouping=True)
    _show(summary, options, grouping=True)
    return DONE


def _show(summary: "Summary", options: Namespace, grouping: bool) -> None:
    from simlib.cli.console import write_json
    from simlib.report.duplicates import summary_lines
    from simlib.text.printable import one_line

    if options.json:
        write_json(summary)
        return
    print(*summary_lines(summary, grouping), sep="\n")
    if options.out:
        print(f"\nThe results are in {one_line(options.out)}; summary.html shows sample pairs.")
