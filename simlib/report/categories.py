"""Predictions and a classifier's figures, for the terminal."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from simlib.classify.results import Evaluation, Prediction, Training
from simlib.report.wording import percent
from simlib.text.printable import one_line, pluralise

NO_LABEL = "(no label)"
MAX_LABEL_WIDTH = 40  # columns; a longer label pushes its own row aside, and no other
MAX_MATRIX_CLASSES = 30  # classes; a wider matrix fits no terminal
MAX_CONFUSIONS = 20
FEW_EXAMPLES = 10


def prediction_line(prediction: Prediction, width: int) -> str:
    if prediction.label is None:
        return f"{_pad(NO_LABEL, width)}  {'':>4}  {one_line(str(prediction.id))}  nothing to go on"
    words = one_line((" + " if prediction.decided_by == "rule" else ", ").join(prediction.evidence))
    evidence = f"rule: {words}" if prediction.decided_by == "rule" else words
    confidence = percent(min(prediction.confidence, 0.999))
    return f"{_pad(prediction.label, width)}  {confidence:>4}  {one_line(str(prediction.id))}  {evidence}".rstrip()


def label_width(labels: Sequence[str]) -> int:
    return min(max(cell_len(one_line(label)) for label in [*labels, NO_LABEL]), MAX_LABEL_WIDTH)


def training_lines(training: Training) -> Iterator[str]:
    sizes, held_out = training.examples, training.held_out
    made_of = [pluralise(training.words, "word")] + [pluralise(training.rules, "rule")] * bool(training.rules)
    examples = pluralise(sum(sizes.values()), "example")
    yield f"Learnt {len(sizes):,} classes from {examples} ({training.method}: {', '.join(made_of)})."
    figures = f"accuracy {held_out.accuracy:.3f}, macro-F1 {held_out.macro_f1:.3f}"
    yield f"On {held_out.documents:,} that were held out: {figures}."
    if few := sum(size < FEW_EXAMPLES for size in sizes.values()):
        yield f"Classes with fewer than {FEW_EXAMPLES} examples: {few:,}. Add more to find those classes reliably."


def evaluation_lines(evaluation: Evaluation) -> Iterator[str]:
    classes = evaluation.classes
    width, digits = label_width([each.label for each in classes]), len(str(len(classes)))
    yield f"{'':{digits}}  {'Class':{width}}  Documents  Precision  Recall     F1"
    rows = [(str(n), c.label, c.documents, c.precision, c.recall, c.f1) for n, c in enumerate(classes, 1)]
    macro = evaluation.macro_precision, evaluation.macro_recall, evaluation.macro_f1
    for number, label, documents, precision, recall, f1 in [*rows, ("", "Macro mean", evaluation.documents, *macro)]:
        figures = f"{precision:9.3f}  {recall:6.3f}  {f1:5.3f}" if documents else f"{'-':>9}  {'-':>6}  {'-':>5}"
        yield f"{number:>{digits}}  {_pad(label, width)}  {documents:9,}  {figures}"
    yield ""
    yield from _matrix(evaluation, width, digits) if len(classes) <= MAX_MATRIX_CLASSES else _confusions(evaluation)
    yield ""
    unlabelled = f"; {evaluation.unlabelled:,} got no label" if evaluation.unlabelled else ""
    yield f"Accuracy {evaluation.accuracy:.3f} on {pluralise(evaluation.documents, 'document')}{unlabelled}."
    yield f"Confidence and accuracy differ by {evaluation.calibration_error:.3f} on average."


def _matrix(evaluation: Evaluation, width: int, digits: int) -> Iterator[str]:
    yield "Confusion: a row for each true class, a column for each predicted one"
    heading = [str(number) for number in range(1, len(evaluation.classes) + 1)] + ["none"] * bool(evaluation.unlabelled)
    cells = [[str(cell or ".") for cell in row[: len(heading)]] for row in evaluation.confusion]
    widths = [max(map(len, column)) for column in zip(heading, *cells, strict=True)]
    names = [f"{n:>{digits}}  {_pad(each.label, width)}" for n, each in enumerate(evaluation.classes, 1)]
    for name, row in zip([" " * (digits + 2 + width), *names], [heading, *cells], strict=True):
        yield f"{name}  {' '.join(map(str.rjust, row, widths))}"


def _confusions(evaluation: Evaluation) -> Iterator[str]:
    yield "Commonest confusions; --json gives the whole matrix"
    labels = [*(one_line(each.label) for each in evaluation.classes), NO_LABEL]
    cells = [(-n, a, b) for a, row in enumerate(evaluation.confusion) for b, n in enumerate(row) if n and a != b]
    for negated, truth, predicted in sorted(cells)[:MAX_CONFUSIONS]:
        yield f"{-negated:>9,}  {labels[truth]} → {labels[predicted]}"


def _pad(label: str, width: int) -> str:
    return one_line(label) + " " * (width - cell_len(one_line(label)))
