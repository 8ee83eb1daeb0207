"""The results of `classify`."""

from typing import Literal

from msgspec import Struct

from simlib.document import Id

Method = Literal["linear", "bayes", "rules", "combined"]
Selection = Literal["fstm", "mi"]


class Prediction(Struct, frozen=True, gc=False):
    id: Id
    collection: str
    label: str | None
    """None when there is nothing to go on."""
    confidence: float
    """The chance that the label is right; 0 with no label."""
    evidence: list[str]
    """The words that spoke most for the label, strongest first; or all the words of the rule that decided."""
    decided_by: Literal["linear", "bayes", "rule"] | None


class ClassFigures(Struct, frozen=True):
    label: str
    documents: int
    precision: float
    recall: float
    f1: float


class Evaluation(Struct, frozen=True):
    """A document that got no label counts as wrong. The macro figures average over the classes that have documents."""

    documents: int
    unlabelled: int
    accuracy: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    calibration_error: float
    """The mean gap between confidence and accuracy, over ten bands of confidence."""
    classes: list[ClassFigures]
    confusion: list[list[int]]
    """A row for each true class and a column for each predicted one, as in `classes`; then a column for no label."""


class Training(Struct, frozen=True):
    """What a model was made from, and how well it does."""

    method: Method
    selection: Selection | None
    """None if it uses every word."""
    examples: dict[str, int]
    """By label."""
    words: int
    rules: int
    held_out: Evaluation
    """Of examples that were kept from a trial of the same training."""
