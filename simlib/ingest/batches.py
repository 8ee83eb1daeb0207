"""Makes texts into a batch that is ready to commit. It needs no database, so a cluster's workers can do it too."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from simlib.document import Document
from simlib.fingerprint.postings import KeyedTexts, build_postings, compute_keys
from simlib.jit import Array
from simlib.store import texts
from simlib.store.documents import Entry
from simlib.store.index import DOCUMENT_BYTES
from simlib.text.terms import Language
from simlib.text.tokens import pack_texts


class PreparedTexts(NamedTuple):
    frames: list[tuple[int, bytes]]
    keys: KeyedTexts


class Batch(NamedTuple):
    entries: list[Entry]
    fresh: list[Entry]
    """Those whose text the store lacked when they were read. Only they are compressed and fingerprinted."""
    frames: list[tuple[int, bytes]]
    postings: Array
    order: Array
    """For each place in the postings, the fresh entry that has it."""


def batch_weight(item: tuple[Document, bytes]) -> int:
    """Return the bytes that a document counts for in a batch."""
    return len(item[1]) + DOCUMENT_BYTES


def prepare(encoded: list[bytes], language: Language) -> PreparedTexts:
    """Compress and fingerprint texts."""
    return PreparedTexts(texts.compress_texts(encoded), compute_keys(pack_texts(encoded), language))


def build_batch(
    entries: list[Entry], fresh: list[Entry], parts: Sequence[PreparedTexts], hot: Array, cap: int, folding: Array
) -> Batch:
    """Join prepared parts into a batch. `parts` hold the texts of the `fresh` entries, in order."""
    postings, order = sort_postings([part.keys for part in parts], [entry.moment for entry in fresh], hot, cap, folding)
    return Batch(entries, fresh, list(chain(*(part.frames for part in parts))), postings, order)


def sort_postings(
    parts: Sequence[KeyedTexts], moments: Sequence[int], hot: Array, cap: int, folding: Array
) -> tuple[Array, Array]:
    """Return sorted postings, and for each of their places the text that has it. The earliest text comes first."""
    order = np.argsort(np.array(moments, np.int64), kind="stable")
    return build_postings(parts, np.argsort(order), hot, cap, folding), order
