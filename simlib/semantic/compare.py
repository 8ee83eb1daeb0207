"""The part of embeddings in a comparison: each draft against each source, with no index."""

from collections.abc import Callable
from functools import cache

from simlib.check.drafts import Drafts, Findings
from simlib.document import DocumentVersion
from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.progress import no_progress
from simlib.semantic.activation import model_for_comparison
from simlib.semantic.embedding import embedded, embedded_drafts
from simlib.semantic.links import Side
from simlib.semantic.model import model_named
from simlib.semantic.search import completed, failed
from simlib.semantic.sentences import Embedded

Extender = Callable[[Drafts, list[Findings]], list[Findings]]


def semantic_comparison(
    wanted: bool | str | None, sources: list[tuple[DocumentVersion, bytes]], ignored: set[str], folding: Array
) -> Extender | None:
    """None if embeddings are off. A model that was asked for must work; the corpus's fails as in a check."""
    if (name := model_for_comparison(wanted)) is None:
        return None
    try:
        model = model_named(name, download=wanted is not None)
    except SimlibError as error:
        if wanted is not None:
            raise
        trouble = str(error)
        return lambda _, findings: failed(findings, trouble)

    @cache
    def embedded_sources() -> list[Embedded]:
        return embedded(model, [text for _, text in sources], folding)

    def extended(drafts: Drafts, findings: list[Findings]) -> list[Findings]:
        opened = embedded_drafts(model, drafts, [each.matches for each in findings], folding, no_progress)
        if asking := [draft for draft in opened if draft.side.embedded.vectors.any()]:
            for (source, text), sentences in zip(sources, embedded_sources(), strict=True):
                side = Side(text.decode(), sentences)
                for draft in asking:
                    draft.compare(source, text, side, ignored)
        return completed(findings, opened)

    return extended
