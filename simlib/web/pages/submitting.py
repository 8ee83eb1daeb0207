"""Reads the form that takes a text, files or a web address, on whichever page it stands."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from starlette.datastructures import FormData, UploadFile

from simlib.check.options import offered
from simlib.errors import SimlibError
from simlib.readers.options import ReadOptions
from simlib.web.bodies import read_form
from simlib.web.inputs import RequestInput
from simlib.web.pages.refusals import render_refusal

TITLE_CHARACTERS = 60  # of the first line, which names a text that was given no title


async def handle_form(request: Request, template: str, job: Callable[[RequestInput], Awaitable[Response]]) -> Response:
    """Run a job on the form's input and return its response. If it is refused, show the form as it was filled in."""
    form = FormData()
    try:
        form = await read_form(request)
        return await job(_submission(form))
    except SimlibError as error:
        return render_refusal(request, error, template, given=text_fields(form))
    finally:
        await form.close()


def text_fields(form: FormData) -> dict[str, str]:
    """Return a form's text fields, with plain line breaks. An option's ticked boxes are the lines of one field."""
    fields = {name: value.replace("\r\n", "\n") for name, value in form.items() if isinstance(value, str)}
    ticked = (name for name, option in offered().items() if option.choices and name in fields)
    return fields | {name: "\n".join(map(str, form.getlist(name))) for name in ticked}


def _submission(form: FormData) -> RequestInput:
    fields = text_fields(form)
    text = fields.get("text", "")
    filled = {name: value.strip() for name, value in fields.items() if name != "text" and value.strip()}
    return RequestInput(
        text=text,
        url=_with_scheme(filled.get("url", "")),
        files=[file for file in form.getlist("file") if isinstance(file, UploadFile)],
        details={"title": filled.get("title") or _opening(text), "published": filled.get("published")},
        reading=ReadOptions(collection=filled.get("collection")),
        stable_ids=bool(fields.get("stable_ids")),
    )


def _with_scheme(url: str) -> str:
    """Add https:// to a URL that has no scheme, as a browser's address bar does."""
    return f"https://{url}" if url and ":" not in url.partition("/")[0] else url


def _opening(text: str) -> str:
    line = text.lstrip()[: TITLE_CHARACTERS + 1].partition("\n")[0].strip()
    if len(line) <= TITLE_CHARACTERS:
        return line
    space = line.rfind(" ", TITLE_CHARACTERS // 2)
    return f"{line[: space if space > 0 else TITLE_CHARACTERS // 2]}…"
