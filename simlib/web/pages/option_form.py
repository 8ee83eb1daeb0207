"""Shows a check's options as the fields of a form, and reads them back. The controls are in options.html."""

import msgspec

from simlib.check.options import CheckOptions, offered
from simlib.report.translation import N_
from simlib.web.bodies import CheckRequest
from simlib.web.statuses import bad_request

CHOICE_LABELS = {"quotations": N_("Quotations"), "references": N_("References"), "boilerplate": N_("Set wording")}


def format_default(name: str) -> str:
    """Return what a form sends for an option that was left alone."""
    default = getattr(CheckOptions, name)
    if isinstance(default, tuple):
        return "\n".join(default)
    return str(default).lower() if isinstance(default, bool) else "" if default is None else str(default)


def parse_options(fields: dict[str, str]) -> CheckOptions:
    """Return the options in a form's fields, within the API's limits. A list has one item a line."""
    chosen: dict[str, object] = {}
    for name, option in offered().items():
        value = fields.get(name, "").strip()
        if option.kind in ("names", "choices") and name in fields:
            chosen[name] = [line.strip() for line in value.split("\n") if line.strip()]
        elif value:
            chosen[name] = [value] if option.kind == "documents" else value
    try:
        return msgspec.convert(chosen, CheckRequest, strict=False).options()
    except msgspec.ValidationError as error:
        raise bad_request(str(error)[:500]) from None
