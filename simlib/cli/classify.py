"""Learn categories, apply them, and measure them."""

import os
from pathlib import Path

import simlib
from simlib.cli.command import PATHS_HELP, Context, Parser
from simlib.cli.console import format_counts
from simlib.text.printable import one_line

LABELLED_HELP = "rows with a label, in {rows}; or a folder that holds one folder per class"


def add_arguments(group: Parser) -> None:
    parser = group.add_verb(train)
    methods = ["linear", "bayes", "rules", "combined"]
    parser.add_argument("--method", choices=methods, default="linear", help="(default: linear, the most accurate)")
    parser.add_argument("--features", type=int, metavar="N", help="words to select (default: 10000; all for linear)")
    parser.add_argument("--selection", choices=["fstm", "mi"], default="fstm", help="how (default: fstm)")
    about = "for fstm, count only the documents that hold a word this often (default: 1)"
    parser.add_argument("--min-frequency", type=int, default=1, metavar="N", help=about)
    parser.add_argument("--dictionary", type=Path, metavar="FILE", help="your own Chinese words, in jieba's format")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the model here, and leave the current one")
    parser.add_input(LABELLED_HELP)

    for verb, paths_help in ((predict, PATHS_HELP), (evaluate, LABELLED_HELP)):
        parser = group.add_verb(verb)
        parser.add_argument("--model", type=Path, metavar="FILE", help="(default: the current model)")
        parser.add_input(paths_help)

    parser = group.add_verb(corpus)
    about = "give a shared corpus this machine's model, though it had its own from another"
    parser.add_switch("--replace-model", about)
    parser.add_json()


def train(context: Context) -> None:
    """Learn categories from labelled documents.

    The model becomes the current one, and the one before it is kept.
    """
    from msgspec.structs import asdict

    from simlib.classify.labels import label_by_folder
    from simlib.classify.model_files import check_destination
    from simlib.report.categories import training_lines

    check_destination(context.out)
    options = context.pick("method", "features", "selection", "min_frequency", "dictionary", "progress")
    examples = label_by_folder(context.read(), context.paths)
    model = simlib.Classifier.train(examples, on_problem=context.on_problem, **options)
    path = model.save(context.out)
    result = {"id": model.id, "file": one_line(str(path))} | asdict(model.training)
    context.show(result, *training_lines(model.training))
    if not context.json:
        context.say(f"The model is in {path}")
        if context.out is None and os.environ.get("SIMLIB_DATABASE_URL"):
            context.say("A shared corpus keeps the model that it has, until you run `simlib classify corpus`.")


def predict(context: Context) -> None:
    """Label documents, each with a confidence and the words that decided.

    Nothing is stored.
    """
    from simlib.report.categories import label_width, prediction_line

    model = simlib.Classifier.load(context.model)
    predictions, width = model.predict(context.read(), on_problem=context.on_problem), label_width(model.labels)
    if not context.show_each(predictions, lambda prediction: [prediction_line(prediction, width)]):
        context.warn("There was no document to label.")


def evaluate(context: Context) -> None:
    """Measure a model on labelled documents that it was not trained on."""
    from simlib.classify.labels import label_by_folder
    from simlib.report.categories import evaluation_lines

    model = simlib.Classifier.load(context.model)
    evaluation = model.evaluate(label_by_folder(context.read(), context.paths), on_problem=context.on_problem)
    context.show(evaluation, *evaluation_lines(evaluation))


def corpus(context: Context) -> None:
    """Give the stored documents their categories, and count them.

    Only new documents are labelled, or all after the model has changed.
    """
    from simlib.classify.category_index import label_corpus
    from simlib.classify.model_files import model_path, read_model

    model = label_corpus(context.corpus.database, context.progress, context.replace_model)
    counts = context.corpus.status().categories
    if model_path(None).exists() and read_model(None) != model.to_bytes():
        context.say(
            "The corpus keeps its own model. To give it this machine's, and label all again, add --replace-model."
        )
    context.show(counts, *format_counts("Categories", counts))
