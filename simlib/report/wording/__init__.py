"""What a report says, in the terminal and in HTML alike. Here: its name, score, status and coverage.

Strings come back unescaped. Functions answer in the language being spoken; constants are English until translated.
"""

from collections import Counter
from collections.abc import Sequence

from simlib.check.results import Report, Source
from simlib.document import Id
from simlib.errors import REASONS, Message
from simlib.report.translation import N_, _, format_count, join_phrases, ngettext

NO_SOURCE = N_("none found")


def percent(share: float) -> str:
    """Format a share. Only nothing is 0%, and only everything is 100%."""
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def score(report: Report) -> str:
    return _("Not checked") if report.score is None else percent(report.score)


def score_meaning(report: Report) -> str:
    """Return the rest of the sentence that `score` begins. A translation too must put the score first."""
    if report.score is None:
        return _("for reuse, so this text may or may not be copied.")
    if report.status == "partial" and report.scope == "corpus":
        return _("of the part that was checked is found in the corpus.")
    if report.status == "partial":
        return _("of the part that was checked is found in what it was compared with.")
    if report.scope == "corpus":
        return _("of the text is found in the corpus.")
    return _("of the text is found in what it was compared with.")


def status(report: Report) -> str:
    if report.status == "checked":
        return _("Checked")
    why = reason(report.why or report.reason) if report.reason else _("no reason was recorded")
    if report.status == "partial":
        return _("Only partly checked: %(reason)s", reason=why)
    return _("Not checked: %(reason)s", reason=why)


def reason(message: Message | str) -> str:
    """Return the translation for the message's code. A rare fault, or a sentence kept with no code, stays English."""
    if isinstance(message, Message) and message.code in REASONS:
        return _(REASONS[message.code], **format_fields(message))
    return str(message)


def format_fields(message: Message) -> dict[str, str]:
    """Return a message's fields as a sentence shows them."""
    return {
        name: format_count(each) if isinstance(each, int) else reason(each) for name, each in message.fields.items()
    }


def coverage(report: Report) -> str:
    if report.scope == "corpus":
        return ngettext(
            "This report covers the %(count)s document of this corpus, not the web.",
            "This report covers the %(count)s documents of this corpus, not the web.",
            report.searched,
        )
    if report.searched <= 1:
        return _("This report covers only the document compared with, not a corpus or the web.")
    return _(
        "This report covers only the %(count)s documents compared with, not a corpus or the web.",
        count=format_count(report.searched),
    )


def joint_coverage(reports: Sequence[Report]) -> str:
    """Return the widest coverage among the reports, which differ a little when a document is itself stored."""
    return coverage(max(reports, key=lambda report: report.searched)) if reports else ""


def name(document: Report | Source) -> str:
    return document.title or str(document.id)


def identity(id: Id, collection: str | None) -> str:
    return str(id) if collection is None else _("%(id)s, in collection %(collection)s", id=id, collection=collection)


def titled(title: str | None, id: Id, collection: str | None) -> str:
    return f"{title} ({identity(id, collection)})" if title else identity(id, collection)


def documents(count: int) -> str:
    return ngettext("%(count)s document", "%(count)s documents", count)


def words(count: int) -> str:
    return ngettext("%(count)s word", "%(count)s words", count)


def rank(report: Report) -> float:
    """Return a sort key that puts the highest score first, and reports with no score last."""
    return 1 if report.score is None else -report.score


def tally(reports: Sequence[Report]) -> str:
    reused = _("%(count)s with reused text", count=format_count(sum(bool(report.score) for report in reports)))
    results = join_phrases(reused, *incomplete(reports))
    return ngettext(
        "%(count)s document: %(results)s.", "%(count)s documents: %(results)s.", len(reports), results=results
    )


def incomplete(reports: Sequence[Report]) -> list[str]:
    statuses = Counter(report.status for report in reports)
    counts = {
        N_("%(count)s only partly checked"): statuses["partial"],
        N_("%(count)s not checked"): statuses["unchecked"],
    }
    return [_(message, count=format_count(count)) for message, count in counts.items() if count]
