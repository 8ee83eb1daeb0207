"""Measures predictions: accuracy, precision, recall, F1 and calibration error."""

from collections.abc import Sequence

import numpy as np

from simlib.classify.results import ClassFigures, Evaluation
from simlib.jit import Array

BANDS = 10
DIGITS = 4


def evaluate_predictions(labels: Sequence[str], truths: Array, classes: Array, confidences: Array) -> Evaluation:
    """Compare predicted classes with the true ones. Classes are places in `labels`, or `ABSENT` for no label."""
    confusion = np.zeros((len(labels), len(labels) + 1), np.int64)
    np.add.at(confusion, (truths, classes), 1)
    right, documents, given = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)[:-1]
    wholes = np.maximum([given, documents, (given + documents) / 2], 1e-9)
    figures = right / wholes
    precision, recall, f1 = figures[:, documents > 0].mean(axis=1).round(DIGITS).tolist()
    bands = np.minimum(confidences * BANDS, BANDS - 1).astype(int)
    gaps = np.bincount(bands, confidences - (truths == classes))
    return Evaluation(
        documents=len(truths),
        unlabelled=int(confusion[:, -1].sum()),
        accuracy=round(float(right.sum() / len(truths)), DIGITS),
        macro_precision=precision,
        macro_recall=recall,
        macro_f1=f1,
        calibration_error=round(float(np.abs(gaps).sum() / len(truths)), DIGITS),
        classes=list(map(ClassFigures, labels, documents.tolist(), *figures.round(DIGITS).tolist())),
        confusion=confusion.tolist(),
    )
