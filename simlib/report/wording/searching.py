"""Which methods searched for a report, how far each got, and what was not looked for."""

from collections.abc import Sequence

from simlib.check.results import MethodName, MethodResult, Report
from simlib.report.translation import N_, figure, listed
from simlib.report.translation import gettext as _
from simlib.report.wording import documents
from simlib.report.wording.reasons import reason

METHODS: dict[MethodName, str] = {
    "fingerprints": N_("fingerprints"),
    "rewording": N_("rewording"),
    "search-engine": N_("search engine"),
    "embeddings": N_("embeddings"),
}
TROUBLES = {
    "partial": N_("%(method)s: only partly used (%(reason)s)."),
    "failed": N_("%(method)s: not used (%(reason)s)."),
}
ENGINE_IS_EXTRA = N_("The search by fingerprints did not depend on it.")
NO_TRANSLATIONS = {
    "corpus": N_("Translations were not looked for. New checks look for them after `simlib semantic enable`."),
    "comparison": N_("Translations were not looked for. `simlib compare --semantic` looks for them."),
}


def methods_used(report: Report) -> str:
    """Which ran, and how many of the documents each searched."""
    if report.score is None:
        return ""
    total = max([report.searched, *(method.covered for method in report.methods)])
    return listed(*(_extent(method, total) for method in report.methods))


def joint_methods(reports: Sequence[Report]) -> str:
    if not (scored := _searched(reports)):
        return ""
    return _("Methods: %(methods)s.", methods=methods_used(max(scored, key=lambda report: report.searched)))


def method_troubles(reports: Sequence[Report]) -> list[str]:
    """The last that went wrong with each method, unless a report's status says it already."""
    last = {m.name: m for r in reports for m in r.methods if m.reason and m.reason not in (r.reason or "")}
    return [_trouble(method) for method in last.values() if method.status != "used"]


def no_translations(reports: Sequence[Report]) -> str:
    searched = _searched(reports)
    if not searched or any(method.name == "embeddings" for report in searched for method in report.methods):
        return ""
    return _(NO_TRANSLATIONS[searched[0].scope])


def _searched(reports: Sequence[Report]) -> list[Report]:
    return [report for report in reports if report.score is not None and report.methods]


def _extent(method: MethodResult, total: int) -> str:
    values = {"method": _(METHODS[method.name]), "documents": documents(total)}
    if method.status == "failed":
        return _("%(method)s (failed)", **values)
    if method.status == "partial" and method.covered == total:
        return _("%(method)s (%(documents)s, incomplete)", **values)
    return _("%(method)s (%(covered)s of %(documents)s)", covered=figure(method.covered), **values)


def _trouble(method: MethodResult) -> str:
    name = _(METHODS[method.name]).capitalize()
    trouble = _(TROUBLES[method.status], method=name, reason=reason(method.why or method.reason or ""))
    return f"{trouble} {_(ENGINE_IS_EXTRA)}" if method.name == "search-engine" else trouble
