"""What a report says, in the terminal and in HTML alike. Strings come back unescaped."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby

from simlib.model import Id
from simlib.model.reports import ExclusionKind, FlagKind, Passage, Report, Source
from simlib.report.printable import code_point, counted
from simlib.report.stretches import Stretch, covered

NOT_CHECKED = "Not checked"
NO_SOURCE = "none found"
SHARES_OVERLAP = "Sources may share a passage, so their shares can add up to more than the score."
ORDER_UNCERTAIN = (
    "The order of the sources is uncertain: dates are missing, or disagree with the order in which they were "
    "first seen."
)
EXCLUSIONS: dict[ExclusionKind, str] = {
    "quotation": "quotation",
    "references": "references",
    "template": "template",
    "boilerplate": "set wording",
    "small-match": "small match",
    "source": "excluded source",
}
FLAGS: dict[FlagKind, str] = {"hidden-characters": "hidden characters", "look-alike-letters": "look-alike letters"}


def percent(share: float) -> str:
    """Only nothing is 0%, and only everything is 100%."""
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def score(report: Report) -> str:
    return NOT_CHECKED if report.score is None else percent(report.score)


def score_meaning(report: Report) -> str:
    """Finishes the sentence that `score` begins."""
    if report.score is None:
        return "for reuse, so this text may or may not be copied."
    part = "the part that was checked" if report.status == "partial" else "the text"
    return f"of {part} is found in {'the corpus' if report.scope == 'corpus' else 'what it was compared with'}."


def status(report: Report) -> str:
    if report.status == "checked":
        return "Checked"
    lead = "Only partly checked" if report.status == "partial" else NOT_CHECKED
    return f"{lead}: {report.reason or 'no reason was recorded'}"


def coverage(report: Report) -> str:
    if report.scope == "corpus":
        return f"This report covers the {counted(report.searched, 'document')} of this corpus, not the web."
    compared = counted(report.searched, "document") if report.searched > 1 else "document"
    return f"This report covers only the {compared} compared with, not a corpus or the web."


def facts(report: Report) -> list[tuple[str, str]]:
    """Headings and their statements. What was not measured is not mentioned."""
    statements = [("Copied whole", _copied_whole(report)), ("Flags", _flags(report)), ("Left out", _left_out(report))]
    statements.append(("Search engine", engine_use(report)))
    return [(heading, statement) for heading, statement in statements if statement]


def engine_use(report: Report) -> str:
    if (use := next((method for method in report.methods if method.name == "search-engine"), None)) is None:
        return ""
    if use.status == "used":
        return "searched for the sentences too"
    extent = "only partly used" if use.status == "partial" else "not used"
    return f"{extent} ({use.reason}); the search by fingerprints did not depend on it"


def engine_trouble(reports: Sequence[Report]) -> str:
    """For a summary: the last that went wrong, if anything did."""
    troubled = [report for report in reports if any(m.name == "search-engine" and m.reason for m in report.methods)]
    return f"Search engine: {engine_use(troubled[-1])}" if troubled else ""


def _copied_whole(report: Report) -> str:
    if report.score is None:
        return ""
    whole = report.copied_whole
    return (
        f"{whole.paragraphs:,} of {counted(whole.of_paragraphs, 'paragraph')} and "
        f"{whole.sentences:,} of {counted(whole.of_sentences, 'sentence')}; "
        f"{'the entire article is copied' if whole.article else 'not the entire article'}"
    )


def _flags(report: Report) -> str:
    places = Counter(flag.kind for flag in report.flags)
    found = ", ".join(f"{FLAGS[kind]} in {counted(number, 'place')}" for kind, number in places.items())
    return found and f"{found}; these can be used to hide a copy"


def _left_out(report: Report) -> str:
    amounts = []
    for kind, label in EXCLUSIONS.items():
        if spans := [span for span in report.excluded if span.kind == kind]:
            amounts.append(f"{label} ({counted(covered(spans), 'character')} in {counted(len(spans), 'place')})")
    return ", ".join(amounts)


def name(document: Report | Source) -> str:
    return document.title or str(document.id)


def identity(id: Id, collection: str | None) -> str:
    return str(id) if collection is None else f"{id}, in collection {collection}"


def source_details(source: Source) -> str:
    details = [_dated(source), counted(len(source.passages), "passage")]
    if source.version > 1:
        details.append(f"version {source.version}")
    return ", ".join(details)


def shares_overlap(report: Report) -> bool:
    """Whether the sources' shares add up to visibly more than the score."""
    return round(sum(source.score for source in report.sources) - (report.score or 0), 2) > 0


def _dated(source: Source) -> str:
    if source.published:
        return f"published {_moment(source.published)}"
    return f"first seen {_moment(source.first_seen)}" if source.first_seen else "no date"


def _moment(iso: str) -> str:
    """Keeps the time of day, which decides who was first among stories of the same date."""
    try:
        moment = datetime.fromisoformat(iso)
        return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if moment.tzinfo else iso
    except (ValueError, OverflowError):
        return iso


def passage_label(number: int, passage: Passage) -> str:
    """The source's number, and whatever makes this less than a plain verbatim copy."""
    notes: list[str] = [] if passage.kind == "verbatim" else [passage.kind]
    if passage.boilerplate:
        notes.append(EXCLUSIONS["boilerplate"])
    return f"{number} {', '.join(notes)}".rstrip()


def exclusion_label(kind: ExclusionKind) -> str:
    return f"left out, {EXCLUSIONS[kind]}"


def elision(stretch: Stretch) -> str:
    return f"{counted(stretch.end - stretch.start, 'character')} not shown"


def hidden_characters(text: str) -> str:
    repeats = [(code_point(character), len(list(run))) for character, run in groupby(text)]
    return " ".join(code if times == 1 else f"{code} x{times}" for code, times in repeats)


def character_names(text: str) -> str:
    unusual = dict.fromkeys(character for character in text if not character.isascii())
    return ", ".join(f"{code_point(character)} {unicodedata.name(character, '')}".rstrip() for character in unusual)


def rank(report: Report) -> float:
    """Sorts the highest score first, and reports with no score last."""
    return 1 if report.score is None else -report.score


def tally(reports: Sequence[Report]) -> str:
    statuses = Counter(report.status for report in reports)
    parts = [f"{sum(bool(report.score) for report in reports):,} with reused text"]
    if statuses["partial"]:
        parts.append(f"{statuses['partial']:,} only partly checked")
    if statuses["unchecked"]:
        parts.append(f"{statuses['unchecked']:,} not checked")
    return f"{counted(len(reports), 'document')}: {', '.join(parts)}."


def joint_coverage(reports: Sequence[Report]) -> str:
    """The widest coverage among the reports, which differ a little when a document is itself in the corpus."""
    return coverage(max(reports, key=lambda report: report.searched)) if reports else ""
