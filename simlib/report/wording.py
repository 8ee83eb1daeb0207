"""What a report says, in the terminal and in HTML alike. Strings come back unescaped."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby

from simlib.model import Id
from simlib.model.reports import ExclusionKind, FlagKind, Method, MethodName, Passage, PassageKind, Report, Source
from simlib.model.submissions import Compared, Pair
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
KINDS: dict[PassageKind, str] = {
    "verbatim": "verbatim",
    "edited": "edited",
    "paraphrased": "paraphrased",
    "translated": "translated",
}
KIND_MEANINGS: dict[PassageKind, str] = {
    "verbatim": "Word for word.",
    "edited": "The same wording, with small changes.",
    "paraphrased": "Much the same content in other words.",
    "translated": "The same meaning in another language, as a model judges it.",
}
REWORDED = "Reworded and translated passages"
JUDGE_REWORDING = "Texts on one subject can be alike without copying. Read both sides before you judge."
MODEL_FOUND = (
    "A language model found this by meaning, and may be wrong. Across languages, only figures and names can be marked."
)
HERE = "This document"
NUMBERED = "A passage starts with its source's number."
STARRED = "Words that both have are *starred*."
MORE_REWORDED = "The report that --html writes has the other {count:,}."
METHODS: dict[MethodName, str] = {
    "fingerprints": "fingerprints",
    "rewording": "rewording",
    "search-engine": "search engine",
    "embeddings": "embeddings",
}
METHOD_TROUBLES = {"partial": "{method}: only partly used ({reason}).", "failed": "{method}: not used ({reason})."}
ENGINE_IS_EXTRA = "The search by fingerprints did not depend on it."
NO_TRANSLATIONS = {
    "corpus": "Translations were not looked for. `simlib semantic enable` turns that on.",
    "comparison": "Translations were not looked for. `simlib compare --semantic` looks for them.",
}
WHO_COPIED = "This can't tell who copied whom: either may have, or both may have used a third text."
ONLY_EACH_OTHER = "The submissions were compared only with each other, not with a corpus or the web."
RARE_MEANING = "Pairs are ranked by Rare: the larger share, less the text that many submissions hold."
WIDELY_SHARED = "Pairs that share only what many submissions hold"
WIDELY_SHARED_MEANING = (
    "This may be the assignment's own wording, which --template leaves out, or one text that many have copied. "
    "Each submission is listed with its closest match, or among equals with the first, which need not be the origin."
)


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
    statements.append(("Methods", methods(report)))
    return [(heading, statement) for heading, statement in statements if statement]


def kind_share(kind: PassageKind, share: float) -> str:
    return f"{percent(share)} {KINDS[kind]}"


def kind_legend(kind: PassageKind) -> str:
    return f"[[{KINDS[kind]}]]"


def source_number(number: int) -> str:
    return f"Source {number}"


def kinds_in(report: Report) -> list[PassageKind]:
    """Those that are marked anywhere. One that closer passages cover has no share of the score."""
    found = {passage.kind for source in report.sources for passage in source.passages}
    return [kind for kind in KINDS if kind in found]


def ordered(shares: Mapping[PassageKind, float]) -> list[tuple[PassageKind, float]]:
    return [(kind, shares[kind]) for kind in KINDS if kind in shares]


def methods(report: Report) -> str:
    """Which ran, and how many of the documents each searched."""
    if report.score is None:
        return ""
    total = max([report.searched, *(method.covered for method in report.methods)])
    return ", ".join(_extent(method, total) for method in report.methods)


def _extent(method: Method, total: int) -> str:
    if method.status == "failed":
        return f"{METHODS[method.name]} (failed)"
    if method.status == "partial" and method.covered == total:
        return f"{METHODS[method.name]} ({counted(total, 'document')}, incomplete)"
    return f"{METHODS[method.name]} ({method.covered:,} of {counted(total, 'document')})"


def joint_methods(reports: Sequence[Report]) -> str:
    scored = [report for report in reports if report.score is not None and report.methods]
    return f"Methods: {methods(max(scored, key=lambda report: report.searched))}." if scored else ""


def method_troubles(reports: Sequence[Report]) -> list[str]:
    """The last that went wrong with each method, unless a report's status says it already."""
    last = {m.name: m for r in reports for m in r.methods if m.reason and m.reason not in (r.reason or "")}
    return [_trouble(method) for method in last.values() if method.status != "used"]


def _trouble(method: Method) -> str:
    trouble = METHOD_TROUBLES[method.status].format(method=METHODS[method.name].capitalize(), reason=method.reason)
    return f"{trouble} {ENGINE_IS_EXTRA}" if method.name == "search-engine" else trouble


def no_translations(reports: Sequence[Report]) -> str:
    searched = [report for report in reports if report.score is not None and report.methods]
    if not searched or any(method.name == "embeddings" for report in searched for method in report.methods):
        return ""
    return NO_TRANSLATIONS[searched[0].scope]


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
    notes: list[str] = [] if passage.kind == "verbatim" else [KINDS[passage.kind]]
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
    parts = [f"{sum(bool(report.score) for report in reports):,} with reused text", *_incomplete(reports)]
    return f"{counted(len(reports), 'document')}: {', '.join(parts)}."


def _incomplete(reports: Sequence[Report]) -> list[str]:
    statuses = Counter(report.status for report in reports)
    partial, unchecked = statuses["partial"], statuses["unchecked"]
    return [f"{partial:,} only partly checked"] * bool(partial) + [f"{unchecked:,} not checked"] * bool(unchecked)


def joint_coverage(reports: Sequence[Report]) -> str:
    """The widest coverage among the reports, which differ a little when a document is itself in the corpus."""
    return coverage(max(reports, key=lambda report: report.searched)) if reports else ""


def pair_tally(compared: Compared) -> str:
    paired = {side.number for pair in compared.pairs for side in (pair.a, pair.b)}
    parts = [f"{len(paired):,} with shared text, in {counted(len(compared.pairs), 'pair')}"]
    parts += _incomplete([each.report for each in compared.submissions])
    return f"{counted(len(compared.submissions), 'submission')}: {'; '.join(parts)}."


def pair_heading(with_rare: bool) -> list[str]:
    return ["#", *["Rare"] * with_rare, "Share of one", "Share of the other", "Words", "Kinds"]


def pair_extent(pair: Pair) -> str:
    if pair.widely_shared or pair.rare_score == pair.score:
        return counted(pair.words, "word")
    return f"{counted(pair.words, 'word')}; {percent(pair.rare_score)} without the text that many hold"


def further_pairs(pairs: Sequence[Pair]) -> str:
    names = ", ".join(dict.fromkeys(side.name for pair in pairs for side in (pair.a, pair.b)))
    return f"And {counted(len(pairs), 'more such pair')}, at {percent(pairs[0].score)} or less, among: {names}"
