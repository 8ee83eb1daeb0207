"""The names of what is marked in a text: kinds of passage, parts left out, and disguises."""

import unicodedata
from collections.abc import Mapping
from itertools import groupby

from simlib.align.kinds import PassageKind
from simlib.check.results import ExclusionKind, Passage, Report
from simlib.report.stretches import Stretch
from simlib.report.translation import N_, _, join_phrases, ngettext
from simlib.report.wording import percent
from simlib.text.flags import FlagKind
from simlib.text.printable import code_point

EXCLUSIONS: dict[ExclusionKind, str] = {
    "quotation": N_("quotation"),
    "references": N_("references"),
    "template": N_("template"),
    "boilerplate": N_("set wording"),
    "small-match": N_("small match"),
    "source": N_("excluded source"),
}
FLAGS: dict[FlagKind, str] = {
    "hidden-characters": N_("hidden characters"),
    "look-alike-letters": N_("look-alike letters"),
}
KIND_NAMES: dict[PassageKind, str] = {
    "verbatim": N_("verbatim"),
    "edited": N_("edited"),
    "paraphrased": N_("paraphrased"),
    "translated": N_("translated"),
}
KIND_MEANINGS: dict[PassageKind, str] = {
    "verbatim": N_("Word for word."),
    "edited": N_("The same wording, with small changes."),
    "paraphrased": N_("Much the same content in other words."),
    "translated": N_("The same meaning in another language, as a model judges it."),
}
REWORDED = N_("Reworded and translated passages")
JUDGE_REWORDING = N_("Texts on one subject can be alike without copying. Read both sides before you judge.")
MODEL_FOUND = N_(
    "A language model found this by meaning, and may be wrong. Across languages, only figures and names can be marked."
)
HERE = N_("This document")


def kind_share(kind: PassageKind, share: float) -> str:
    return f"{percent(share)} {_(KIND_NAMES[kind])}"


def list_kinds(report: Report) -> list[PassageKind]:
    """Return the kinds that are marked anywhere, even one that closer passages cover and that has no share."""
    found = {passage.kind for source in report.sources for passage in source.passages}
    return [kind for kind in KIND_NAMES if kind in found]


def sort_shares(shares: Mapping[PassageKind, float]) -> list[tuple[PassageKind, float]]:
    return [(kind, shares[kind]) for kind in KIND_NAMES if kind in shares]


def passage_label(number: int, passage: Passage) -> str:
    """Return the source's number, and whatever makes the passage less than a plain verbatim copy."""
    notes: list[str] = [] if passage.kind == "verbatim" else [_(KIND_NAMES[passage.kind])]
    if passage.boilerplate:
        notes.append(_(EXCLUSIONS["boilerplate"]))
    return f"{number} {join_phrases(*notes)}".rstrip()


def exclusion_label(kind: ExclusionKind) -> str:
    return _("left out, %(kind)s", kind=_(EXCLUSIONS[kind]))


def elision(stretch: Stretch) -> str:
    return ngettext("%(count)s character not shown", "%(count)s characters not shown", stretch.end - stretch.start)


def hidden_characters(text: str) -> str:
    repeats = [(code_point(character), len(list(run))) for character, run in groupby(text)]
    return " ".join(code if times == 1 else f"{code} x{times}" for code, times in repeats)


def character_names(text: str) -> str:
    unusual = dict.fromkeys(character for character in text if not character.isascii())
    return ", ".join(f"{code_point(character)} {unicodedata.name(character, '')}".rstrip() for character in unusual)
