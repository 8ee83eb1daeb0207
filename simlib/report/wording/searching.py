"""Which methods searched for a report, how far each got, and what was not looked for."""

from collections.abc import Sequence

from simlib.check.results import MethodResult, Report
from simlib.methods import METHODS
from simlib.report.translation import N_, _, format_count, join_phrases
from simlib.report.wording import documents, reason

TROUBLES = {
    "partial": N_("%(method)s: only partly used (%(reason)s)."),
    "failed": N_("%(method)s: not used (%(reason)s)."),
}


def methods_used(report: Report) -> str:
    """Return which methods ran, and how many of the documents each searched."""
    if report.score is None:
        return ""
    total = max([report.searched, *(method.covered for method in report.methods)])
    return join_phrases(*(_extent(method, total) for method in report.methods))


def joint_methods(reports: Sequence[Report]) -> str:
    if not (scored := _searched(reports)):
        return ""
    return _("Methods: %(methods)s.", methods=methods_used(max(scored, key=lambda report: report.searched)))


def method_troubles(reports: Sequence[Report]) -> list[str]:
    """Return the last thing that went wrong with each method, unless a report's status says it already."""
    last = {m.name: m for r in reports for m in r.methods if m.reason and m.reason not in (r.reason or "")}
    return [_trouble(method) for method in last.values() if method.status != "used"]


def no_translations(reports: Sequence[Report]) -> str:
    """Return what was not looked for, in the words of the methods that were off."""
    if not (searched := _searched(reports)):
        return ""
    ran = {method.name for report in searched for method in report.methods}
    notes = (method.notes_when_off.get(searched[0].scope) for method in METHODS if method.name not in ran)
    return " ".join(_(note) for note in notes if note)


def _searched(reports: Sequence[Report]) -> list[Report]:
    return [report for report in reports if report.score is not None and report.methods]


def _extent(method: MethodResult, total: int) -> str:
    values = {"method": _title(method), "documents": documents(total)}
    if method.status == "failed":
        return _("%(method)s (failed)", **values)
    if method.status == "partial" and method.covered == total:
        return _("%(method)s (%(documents)s, incomplete)", **values)
    return _("%(method)s (%(covered)s of %(documents)s)", covered=format_count(method.covered), **values)


def _trouble(method: MethodResult) -> str:
    name = _title(method).capitalize()
    trouble = _(TROUBLES[method.status], method=name, reason=reason(method.why or method.reason or ""))
    notes = (each.note_on_trouble for each in METHODS if each.name == method.name)
    return " ".join([trouble, *(_(note) for note in notes if note)])


def _title(method: MethodResult) -> str:
    """A kept report may name a method that is no longer listed."""
    return _(next((each.title for each in METHODS if each.name == method.name), method.name))
