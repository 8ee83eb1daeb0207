"""The protocol of a matching method, and the two methods that go by words. `simlib/methods.py` lists them all.

Reports take a method's wording from its class. So a method's module imports numba and other slow libraries only
inside its functions.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, Self

from simlib.check.results import MethodResult, MethodStatus, reason_fields

if TYPE_CHECKING:
    from simlib.align.kinds import PassageKind
    from simlib.check.corpus_search import CorpusSearch
    from simlib.check.drafts import Drafts, Findings
    from simlib.check.options import CheckOptions
    from simlib.check.source_filter import SourceFilter
    from simlib.document import DocumentVersion
    from simlib.progress import Progress
    from simlib.store.database import Database
    from simlib.text.terms import Language


class CorpusScope(NamedTuple):
    """What a run of checks against a corpus searches."""

    options: CheckOptions
    ignored: set[str]
    """The names of the sources that the user leaves out of the score."""
    language: Language
    database: Database
    source_filter: SourceFilter
    elasticsearch_url: str | None
    progress: Progress


class ComparisonScope(NamedTuple):
    """What a comparison searches: the documents given to it, each with its text."""

    options: CheckOptions
    ignored: set[str]
    language: Language
    sources: list[tuple[DocumentVersion, bytes]]


class Method(Protocol):
    """One way of finding sources. Subclass it, give it a name and a title, and override the steps that it needs.

    An instance serves one run. For each batch of drafts, the search by words comes first, then every method's
    `propose`, then every method's `extend`.
    """

    name: ClassVar[str]
    """Its name in a report's JSON."""
    title: ClassVar[str]
    """Its name for people. This and the notes are in English; `report/locale` has the translations."""
    is_essential: ClassVar[bool] = True
    """Whether a report is partial when this method could not search everything."""
    note_on_trouble: ClassVar[str] = ""
    """A sentence that a report adds after saying what went wrong with it."""
    notes_when_off: ClassVar[Mapping[str, str]] = {}
    """What a report says if the method did not run, by the report's `scope`."""
    word_kinds: ClassVar[Sequence[PassageKind]] = ()
    """The passages that it takes from the search by words, which all methods share for speed."""

    @classmethod
    def for_corpus(cls, scope: CorpusScope) -> Self | None:
        """Return the method, ready for a run of checks, or None if it is off."""
        return cls()

    @classmethod
    def for_comparison(cls, scope: ComparisonScope) -> Self | None:
        """Return the method, ready for a comparison, or None if it is off."""
        return cls()

    def connect(self) -> AbstractContextManager[None]:
        """Return a context that stays open from the run's first report to its last."""
        return nullcontext()

    def propose(self, search: CorpusSearch) -> None:
        """Add stored documents for the aligner to try, by `search.add_candidates`. A comparison has tried them all."""
        return

    def extend(self, drafts: Drafts, findings: list[Findings]) -> list[Findings]:
        """Return each draft's findings with this method's own passages and sources. No transaction is open."""
        return findings

    def result(self, findings: Findings) -> MethodResult:
        """Return how far it searched for a draft of the latest batch."""
        status: MethodStatus = "partial" if findings.missed else "used"
        return MethodResult(self.name, status, findings.searched, **reason_fields(findings.missed))


class Fingerprints(Method):
    """Finds text that is copied word for word, or with edits."""

    name = title = "fingerprints"
    word_kinds = "verbatim", "edited"


class Rewording(Method):
    """Finds text that keeps a source's rare words in other sentences."""

    name = title = "rewording"
    word_kinds = ("paraphrased",)


WORD_METHODS: Sequence[Method] = Fingerprints(), Rewording()
"""They have no state, so all runs can share these instances."""
