"""What a report found besides its score."""

from collections import Counter

from simlib.check.results import Report
from simlib.report.stretches import count_covered
from simlib.report.translation import _, format_count, join_phrases, ngettext
from simlib.report.wording.passages import EXCLUSIONS, FLAGS
from simlib.report.wording.searching import methods_used


def facts(report: Report) -> list[tuple[str, str]]:
    """Return headings with their statements. What was not measured is not mentioned."""
    statements = [
        (_("Shared whole") if report.order_uncertain else _("Copied whole"), _copied_whole(report)),
        (_("Flags"), _flags(report)),
        (_("Left out"), _left_out(report)),
        (_("Methods"), methods_used(report)),
    ]
    return [(heading, statement) for heading, statement in statements if statement]


def _copied_whole(report: Report) -> str:
    if report.score is None:
        return ""
    whole = report.copied_whole
    paragraphs = ngettext(
        "%(copied)s of %(count)s paragraph",
        "%(copied)s of %(count)s paragraphs",
        whole.of_paragraphs,
        copied=format_count(whole.paragraphs),
    )
    sentences = ngettext(
        "%(copied)s of %(count)s sentence",
        "%(copied)s of %(count)s sentences",
        whole.of_sentences,
        copied=format_count(whole.sentences),
    )
    units = {"paragraphs": paragraphs, "sentences": sentences}
    if whole.article:
        return _("%(paragraphs)s and %(sentences)s; the entire article too", **units)
    return _("%(paragraphs)s and %(sentences)s; not the entire article", **units)


def _flags(report: Report) -> str:
    places = Counter(flag.kind for flag in report.flags)
    found = [
        ngettext("%(flag)s in %(count)s place", "%(flag)s in %(count)s places", count, flag=_(FLAGS[kind]))
        for kind, count in places.items()
    ]
    return _("%(flags)s; these can be used to hide a copy", flags=join_phrases(*found)) if found else ""


def _left_out(report: Report) -> str:
    amounts = []
    for kind, label in EXCLUSIONS.items():
        if spans := [span for span in report.excluded if span.kind == kind]:
            characters = ngettext("%(count)s character", "%(count)s characters", count_covered(spans))
            amount = ngettext(
                "%(kind)s (%(characters)s in %(count)s place)",
                "%(kind)s (%(characters)s in %(count)s places)",
                len(spans),
                kind=_(label),
                characters=characters,
            )
            amounts.append(amount)
    return join_phrases(*amounts)
