"""A model as bytes: a line that names the format, a line with the SHA-256 of the rest, and MessagePack.

It holds only numbers and strings, so reading one runs no code.
"""

from hashlib import sha256
from typing import NamedTuple

import msgspec
import numpy as np

from simlib.classify.calibration import TERMS
from simlib.classify.model import Parameters, Tuning
from simlib.classify.results import Training
from simlib.classify.rules import MAX_RULE_WORDS, Rules
from simlib.classify.weights import Weights
from simlib.jit import Array
from simlib.text.bags import ABSENT

SIGNATURE = b"simlib classifier "
FORMAT = 1  # Raise it with any change to the layout, to words' hashes, or to how a model is applied.
ID_DIGITS = 16
_HASHES, _NUMBERS, _SINGLES, _DOUBLES = "<u8", "<i8", "<f4", "<f8"


class Model(NamedTuple):
    training: Training
    dictionary: str
    hashes: Array
    """Of its words, by number."""
    parameters: Parameters
    tuning: Tuning
    feature_hashes: Array
    feature_weights: Array


class _Contents(msgspec.Struct):
    training: Training
    dictionary: str
    arrays: dict[str, memoryview]


def encode_model(model: Model) -> bytes:
    training, dictionary, hashes, parameters, tuning, *features = model
    arrays = [hashes, *features, parameters.smallness, np.concatenate(tuning.coefficients), *tuning[1:]]
    arrays += [*(parameters.weights or ()), *(parameters.rules or ())]
    raw = {
        name: np.ascontiguousarray(array, dtype).ravel().view(np.uint8).data
        for (name, (dtype, _)), array in zip(_layout(training).items(), arrays, strict=True)
    }
    body = msgspec.msgpack.encode(_Contents(training, dictionary, raw))
    return b"%s%d\n%s\n%s" % (SIGNATURE, FORMAT, sha256(body).hexdigest().encode(), body)


def model_id(data: bytes) -> str:
    return data[:200].split(b"\n")[1][:ID_DIGITS].decode()


def decode_model(data: bytes) -> Model:
    """Decode a model. Raises ValueError, whose message continues the sentence "the model …"."""
    if not data.startswith(SIGNATURE):
        raise ValueError("is not a simlib model; `simlib classify train` makes one")
    version, digest, *_ = [*data[len(SIGNATURE) : 200].split(b"\n"), b""]
    if version.isdigit() and int(version) != FORMAT:
        age, advice = ("a newer", "upgrade simlib, or train") if int(version) > FORMAT else ("an older", "train")
        raise ValueError(f"was made by {age} simlib (format {int(version)}, not {FORMAT}); {advice} it again")
    body = memoryview(data)[len(SIGNATURE) + len(version) + len(digest) + 2 :]
    try:
        if not version.isdigit() or sha256(body).hexdigest().encode() != digest:
            raise ValueError
        return _build_model(msgspec.msgpack.decode(body, type=_Contents))
    except (ValueError, KeyError, msgspec.DecodeError):
        raise ValueError("is damaged; restore it from a copy, or train it again") from None


def _layout(training: Training) -> dict[str, tuple[str, tuple[int, ...]]]:
    words, classes, rules = training.words, len(training.examples), training.rules
    layout: dict[str, tuple[str, tuple[int, ...]]] = {
        "hashes": (_HASHES, (words,)),
        "feature_hashes": (_HASHES, (-1,)),
        "feature_weights": (_SINGLES, (-1,)),
        "smallness": (_DOUBLES, (classes,)),
        "coefficients": (_DOUBLES, (4 * TERMS if training.method == "combined" else TERMS,)),
        "thresholds": (_DOUBLES, (classes,)),
        "correction": (_DOUBLES, (2, -1)),
    }
    if training.method != "rules":
        layout |= {"scales": (_SINGLES, (words + 1,)), "matrix": (_SINGLES, (words, classes))}
    if training.method in ("rules", "combined"):
        layout |= {"rule_words": (_NUMBERS, (rules, MAX_RULE_WORDS)), "rule_classes": (_NUMBERS, (rules,))}
        layout |= {"rule_confidences": (_DOUBLES, (rules,))}
    return layout


def _build_model(contents: _Contents) -> Model:
    """Build a model from its arrays. Kernels check no bounds, so every shape and index is checked here."""
    training, rules = contents.training, None
    arrays = {
        name: np.frombuffer(contents.arrays[name], dtype).reshape(shape).copy()
        for name, (dtype, shape) in _layout(training).items()
    }
    sound = len(training.examples) > 1 and training.words > 0 and all(np.isfinite(a).all() for a in arrays.values())
    sound &= len(arrays["feature_hashes"]) == len(arrays["feature_weights"])
    sound &= arrays["correction"].size > 0
    weights = Weights(arrays["scales"], arrays["matrix"]) if "matrix" in arrays else None
    if "rule_words" in arrays:
        rules = Rules(arrays["rule_words"], arrays["rule_classes"], arrays["rule_confidences"])
        ranges = (ABSENT, training.words), (0, len(training.examples)), (0, 1)
        sound &= all(((low <= a) & (a < high)).all() for a, (low, high) in zip(rules, ranges, strict=True))
    if not sound:
        raise ValueError
    parameters = Parameters(training.words, arrays["smallness"], weights, rules)
    coefficients = [part for part in np.split(arrays["coefficients"], [TERMS, 2 * TERMS]) if len(part)]
    features = arrays["feature_hashes"], arrays["feature_weights"]
    tuning = Tuning(coefficients, arrays["thresholds"], arrays["correction"])
    return Model(training, contents.dictionary, arrays["hashes"], parameters, tuning, *features)
