"""What a report says of its sources."""

from datetime import UTC, datetime

from simlib.check.results import Report, Source
from simlib.report.translation import N_, _, join_phrases, ngettext
from simlib.timestamps import NO_ZONE

SHARES_OVERLAP = N_("Sources may share a passage, so their shares can add up to more than the score.")
ORDER_UNCERTAIN = N_("Who was first is uncertain: dates are missing, too close, or disagree with the order of arrival.")


def source_details(source: Source) -> str:
    passages = ngettext("%(count)s passage", "%(count)s passages", len(source.passages))
    return join_phrases(dated(source.published, source.first_seen), passages, later_version(source.version))


def shares_overlap(report: Report) -> bool:
    """Return whether the sources' shares add up to visibly more than the score."""
    return round(sum(source.score for source in report.sources) - (report.score or 0), 2) > 0


def later_version(version: int) -> str:
    return _("version %(number)s", number=version) if version > 1 else ""


def dated(published: str | None, first_seen: str | None = None) -> str:
    if published:
        return _("published %(date)s", date=moment(published))
    return _("first seen %(date)s", date=moment(first_seen)) if first_seen else _("no date")


def moment(iso: str) -> str:
    """Format a date or time. The time of day is kept, since it decides who was first on the same date."""
    try:
        time = datetime.fromisoformat(iso)
        return f"{time.astimezone(UTC):%Y-%m-%d %H:%M}{'' if iso.endswith(NO_ZONE) else ' UTC'}" if time.tzinfo else iso
    except (ValueError, OverflowError):
        return iso
