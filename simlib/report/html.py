"""Reports as one HTML file that loads nothing."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from simlib.check.pair_results import Compared
from simlib.check.results import Report, Source
from simlib.chinese import is_chinese
from simlib.report import wording
from simlib.report.excerpts import Contexts, document_spans, find_omissions, size_contexts
from simlib.report.reworded import reworded_marks, split_sides
from simlib.report.stretches import Stretch, cut_document, cut_source, document_marks, group_runs
from simlib.report.translation import ENGLISH, current_language, gettext, join_phrases, ngettext, use_language
from simlib.report.wording import findings, pairs, passages, searching, sources  # noqa: F401 - the templates use them
from simlib.text.printable import pluralise, printable

# The server's own pages show a long feature article whole, on the screen only. A book would make them slow.
MAX_WHOLE_SOURCE = 30_000
# Of the texts in a page of pairs, for each of its two lists. With more, a browser takes many seconds to open it.
MAX_PAIRED_CHARACTERS = 5_000_000
PAIR_MARKUP = 3_000  # characters, however short the texts

SIGNATURE = Markup('<meta name="generator" content="simlib">')

_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE | re.ASCII)


def to_html(found: Report | Sequence[Report | None] | Compared, language: str = ENGLISH) -> str:
    """Return one page that loads nothing, for a report, several reports, or a set of submissions.

    It holds only excerpts of the sources, so it can be mailed. None stands for a report removed from a kept batch.
    """
    with use_language(language):
        if isinstance(found, Compared):
            return _render_submissions(found)
        return render([found] if isinstance(found, Report) else found)


def render(reports: Sequence[Report | None]) -> str:
    """Return the whole page: each document beside excerpts of its sources, under a summary if there are several."""
    left = sorted(filter(None, reports), key=wording.rank)
    removed = len(reports) - len(left)
    return render_page("page.html", reports=left, removed=removed, contexts=size_contexts(left))


def _render_submissions(compared: Compared) -> str:
    """Return the page of ranked pairs. Each opens as excerpts side by side, since either text is someone else's."""
    from simlib.report.submissions import as_report

    drawn, room = {}, dict.fromkeys((False, True), MAX_PAIRED_CHARACTERS)
    for rank, pair in enumerate(compared.pairs):
        if room[pair.widely_shared] > 0:
            drawn[rank] = report = as_report(compared, pair)
            room[pair.widely_shared] -= len(report.text) + len(report.sources[0].text or "") + PAIR_MARKUP
    contexts = size_contexts(drawn.values(), both_sides=True)
    return render_page("submissions.html", compared=compared, drawn=drawn, contexts=contexts)


def render_page(template: str, **values: object) -> str:
    """Render a template that extends `frame.html`."""
    style, script = read_asset("report.css"), read_asset("report.js")
    inline = f"style-src {csp_hash(style)}; script-src {csp_hash(script)}"
    policy = f"default-src 'none'; {inline}; base-uri 'none'; form-action 'none'"
    frame = {"style": style, "script": script, "policy": policy, "signature": SIGNATURE}
    return environment().get_template(template).render(frame | values)


@cache
def environment() -> Environment:
    """Return the Jinja environment, with all that the macros in `report.html` need."""
    templates = Environment(
        loader=PackageLoader("simlib.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_displayable,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
    )
    # Not Jinja's "new style", which takes a message for markup: ours are escaped whole, with what is put in them.
    templates.install_gettext_callables(gettext, ngettext, newstyle=False)  # type: ignore[attr-defined]
    templates.globals.update(
        wording=wording,
        spoken=current_language,
        listed=join_phrases,
        counted=pluralise,
        size_contexts=size_contexts,
        whole_source_limit=MAX_WHOLE_SOURCE,
        document_runs=_document_runs,
        source_runs=_source_runs,
        passage_looks=_passage_looks,
        language=_language,
        reworded_marks=reworded_marks,
        split_sides=split_sides,
    )
    templates.tests["web_address"] = _is_web_address
    return templates


def read_asset(name: str) -> Markup:
    """Return a style sheet or script from `templates/`, to be put inline."""
    return Markup((files("simlib.report") / "templates" / name).read_text(encoding="utf-8"))


def csp_hash(inline: str) -> str:
    """Return the Content-Security-Policy source that allows one inline style or script, by its hash."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def _displayable(value: object) -> object:
    """Replace control characters. Escaping leaves them, and a browser would drop a NUL or obey a bidi override."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _is_web_address(url: str) -> bool:
    return url.isprintable() and _WEB_ADDRESS.fullmatch(url) is not None


def _document_runs(report: Report, contexts: Contexts | None) -> list[list[Stretch]]:
    omitted = find_omissions(report.text, document_spans(report), contexts[report.text]) if contexts else []
    return group_runs(cut_document(report, omitted=omitted))


def _source_runs(source: Source, number: int, contexts: Contexts) -> list[list[Stretch]]:
    return group_runs(cut_source(source, number, contexts[source.text or ""]))


def _passage_looks(report: Report) -> dict[str, tuple[str, str]]:
    """Return each passage's kind and label, with which the script redraws the document for a chosen source."""
    return {
        mark.key: (mark.passage.kind, passages.passage_label(mark.source, mark.passage))
        for mark in document_marks(report)
    }


def _language(text: str) -> str:
    """Return the `lang` attribute, or "" if unknown. Without it, Han characters may get their Japanese forms."""
    return "zh" if is_chinese(text) else ""
