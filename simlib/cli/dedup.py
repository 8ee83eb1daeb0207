"""Remove near-duplicates from files, or group those of the corpus.

With paths, DIR gets kept.jsonl, removed.jsonl and summary.html. With none, nothing is removed.
"""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import simlib
from simlib.cli.clusters import CLUSTERS, add_cluster_flags, use_cluster
from simlib.cli.command import Context, Parser, parse_share

if TYPE_CHECKING:
    from simlib.duplicates.method import Method
    from simlib.duplicates.results import Summary


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--out", metavar="DIR", help="where the results go; needed with paths")
    about = "the least similarity of a duplicate (default: 0.8)"
    parser.add_argument("--threshold", type=parse_share, default=0.8, help=about)
    about = "jaccard compares whole documents; paragraphs finds reprints and excerpts (default: jaccard)"
    parser.add_argument("--method", choices=["jaccard", "paragraphs"], default="jaccard", help=about)
    about = "with paragraphs: give more weight to the words that a classifier selected (default: the current model)"
    parser.add_argument("--features", nargs="?", const="", metavar="MODEL", help=about)
    parser.add_argument("--category", metavar="NAME", help="compare only documents of this category; the others stay")
    parser.add_switch("--against-corpus", "also remove what the corpus holds already")
    parser.add_argument("--format", choices=["jsonl", "parquet", "csv"], default="jsonl", help="of the kept rows")
    parser.add_switch("--overwrite", "replace the results of an earlier run in DIR")
    parser.add_input(nargs="*")
    add_cluster_flags(parser, ("local", *CLUSTERS))


def run(context: Context) -> None:
    from simlib.duplicates.classifier_options import resolve_method

    method = resolve_method(context.method, context.threshold, context.features)
    if context.runner in CLUSTERS and (context.against_corpus or not context.paths):
        wanted = "--against-corpus" if context.against_corpus else "grouping the corpus"
        raise simlib.SimlibError(f"{wanted} needs the store, which workers don't reach; use --runner local")
    if not context.paths:
        _group_corpus(context, method)
    elif not context.out:
        raise simlib.SimlibError("say where the results go, with --out DIR")
    else:
        _show_summary(context, (_clean_on_cluster if context.runner in CLUSTERS else _clean_files)(context, method))


def _clean_on_cluster(context: Context, method: "Method") -> "Summary":
    from simlib.mapreduce.dedup import dedup_on_cluster

    options = context.pick("category", "overwrite", "on_problem")
    options |= {"output_format": context.format, "log": context.say}
    return dedup_on_cluster(use_cluster(context), context.paths, context.out, method, context.reading, **options)


def _clean_files(context: Context, method: "Method") -> "Summary":
    from simlib.duplicates.dedup import dedup_into
    from simlib.duplicates.output import stage_output
    from simlib.report.duplicates import write_summary

    if remote := [path for path in (*context.paths, context.out) if path.startswith("hdfs://")]:
        raise simlib.SimlibError(f"{remote[0]} needs --runner hadoop or --runner spark")
    items, corpus = context.read(), context.corpus if context.against_corpus else None
    options = context.pick("category", "progress", "on_problem") | {"output_format": context.format}
    with stage_output(Path(context.out), context.paths, context.overwrite) as folder:
        summary, pairs = dedup_into(folder, items, method, context.reading, corpus=corpus, **options)
        write_summary(folder, summary, pairs)
    return summary


def _group_corpus(context: Context, method: "Method") -> None:
    from simlib.duplicates.duplicate_index import DuplicateIndex
    from simlib.duplicates.output import stage_output
    from simlib.report.duplicates import write_summary

    if context.against_corpus or context.format != "jsonl":
        raise simlib.SimlibError("--against-corpus and --format need the paths of the files to clean")
    with stage_output(Path(context.out), [], context.overwrite) if context.out else nullcontext() as folder:
        duplicates = DuplicateIndex(context.corpus.database, method, context.progress, context.category)
        if context.json and not folder:
            for group in duplicates.groups():
                context.show(group)
            return
        summary, pairs = duplicates.summary(folder)
        if folder:
            write_summary(folder, summary, pairs, grouping=True)
    _show_summary(context, summary)


def _show_summary(context: Context, summary: "Summary") -> None:
    from simlib.report.duplicates import summary_lines

    lines = "\n".join(summary_lines(summary, not context.paths)).split("\n")  # Some begin with a blank line.
    where = ["", f"The results are in {context.out}; summary.html shows sample pairs."] if context.out else []
    context.show(summary, *lines, *where)
