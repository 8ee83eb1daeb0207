"""The commands that learn categories, apply them and measure them."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from simlib.cli.arguments import (
    DONE,
    INCOMPLETE,
    PATHS_HELP,
    Commands,
    add_command,
    add_json,
    add_reading,
    add_verbs,
    reading,
)

LABELLED_HELP = "rows with a label, in .jsonl .csv .tsv or .parquet; or a folder that holds one folder per class"


def add_commands(commands: Commands) -> None:
    verbs = add_verbs(commands, "classify", "Learn categories, apply them, and measure them.")

    parser = add_command(verbs, train)
    methods = ["linear", "bayes", "rules", "combined"]
    parser.add_argument("--method", choices=methods, default="linear", help="(default: linear, the most accurate)")
    parser.add_argument("--features", type=int, metavar="N", help="words to select (default: 10000; all for linear)")
    parser.add_argument("--selection", choices=["fstm", "mi"], default="fstm", help="how (default: fstm)")
    about = "for fstm, count only the documents that hold a word this often (default: 1)"
    parser.add_argument("--min-frequency", type=int, default=1, metavar="N", help=about)
    parser.add_argument("--dictionary", type=Path, metavar="FILE", help="your own Chinese words, in jieba's format")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the model here, and leave the current one")
    _add_input(parser, LABELLED_HELP)

    for command, paths_help in ((predict, PATHS_HELP), (evaluate, LABELLED_HELP)):
        parser = add_command(verbs, command)
        parser.add_argument("--model", type=Path, metavar="FILE", help="(default: the current model)")
        _add_input(parser, paths_help)

    parser = add_command(verbs, corpus)
    about = "give a shared corpus this machine's model, though it had its own from another"
    parser.add_argument("--replace-model", action="store_true", help=about)
    add_json(parser)


def _add_input(parser: ArgumentParser, paths_help: str) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help=paths_help)
    add_json(parser)
    add_reading(parser)


def train(options: Namespace) -> int:
    """Learn categories from labelled documents.

    The model becomes the current one, and the one before it is kept.
    """
    from msgspec.structs import asdict

    from simlib.classify.classifier import Classifier
    from simlib.classify.labels import by_folder
    from simlib.classify.model_files import check_destination
    from simlib.cli.console import Problems, progress_bars, say, write_json
    from simlib.readers.paths import read
    from simlib.report.categories import training_lines
    from simlib.text.printable import one_line

    check_destination(options.out)
    problems = Problems()
    recipe = {
        name: getattr(options, name) for name in ("method", "features", "selection", "min_frequency", "dictionary")
    }
    with progress_bars() as progress:
        items = by_folder(read(options.paths, reading(options), progress), options.paths)
        classifier = Classifier.train(items, on_problem=problems.tell, progress=progress, **recipe)
    path = classifier.save(options.out)
    if options.json:
        write_json({"id": classifier.id, "file": one_line(str(path))} | asdict(classifier.training))
    else:
        print(*training_lines(classifier.training), sep="\n")
        say(f"The model is in {path}")
        if options.out is None and os.environ.get("SIMLIB_DATABASE_URL"):
            say("A shared corpus keeps the model that it has, until you run `simlib classify corpus`.")
    return INCOMPLETE if problems.count else DONE


def predict(options: Namespace) -> int:
    """Label documents, each with a confidence and the words that decided.

    Nothing is stored.
    """
    from simlib.classify.classifier import Classifier
    from simlib.cli.console import Problems, progress_bars, say, write_json
    from simlib.readers.paths import read
    from simlib.report.categories import label_width, prediction_line

    classifier, problems, seen = Classifier.load(options.model), Problems(), False
    width = label_width(classifier.labels)
    with progress_bars(streaming=True) as progress:
        for prediction in classifier.predict(read(options.paths, reading(options), progress), on_problem=problems.tell):
            seen = True
            if options.json:
                write_json(prediction)
            else:
                print(prediction_line(prediction, width))
    if not seen:
        say("There was no document to label.")
    return INCOMPLETE if problems.count or not seen else DONE


def evaluate(options: Namespace) -> int:
    """Measure a model on labelled documents that it was not trained on."""
    from simlib.classify.classifier import Classifier
    from simlib.classify.labels import by_folder
    from simlib.cli.console import Problems, progress_bars, write_json
    from simlib.readers.paths import read
    from simlib.report.categories import evaluation_lines

    classifier, problems = Classifier.load(options.model), Problems()
    with progress_bars() as progress:
        items = by_folder(read(options.paths, reading(options), progress), options.paths)
        evaluation = classifier.evaluate(items, on_problem=problems.tell)
    if options.json:
        write_json(evaluation)
    else:
        print(*evaluation_lines(evaluation), sep="\n")
    return INCOMPLETE if problems.count else DONE


def corpus(options: Namespace) -> int:
    """Give the stored documents their categories, and count them.

    Only new documents are labelled, or all after the model has changed.
    """
    from simlib.classify.category_index import label_corpus
    from simlib.classify.model_files import path_of, read_model
    from simlib.cli.console import print_counts, progress_bars, say, write_json
    from simlib.corpus import Corpus

    with progress_bars() as progress, Corpus.open() as opened:
        classifier = label_corpus(opened.database, progress, options.replace_model)
        counts = opened.status().categories
    if path_of(None).exists() and read_model(None) != classifier.to_bytes():
        say("The corpus keeps its own model. To give it this machine's, and label all again, add --replace-model.")
    if options.json:
        write_json(counts)
    else:
        print_counts("Categories", counts)
    return DONE
