"""The form that takes a text, files or a web address, on whichever page it stands."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from starlette.datastructures import FormData, UploadFile

from simlib.errors import SimlibError
from simlib.readers.options import ReadOptions
from simlib.web.forms import read_form
from simlib.web.jobs import Submission
from simlib.web.pages.refusals import refused

TITLE_CHARACTERS = 60  # of the first line, which names a text that was given no title


async def submitted(request: Request, template: str, job: Callable[[Submission], Awaitable[Response]]) -> Response:
    """The job's answer; or, if it is refused, the form as it was filled in."""
    form = FormData()
    try:
        form = await read_form(request)
        return await job(_submission(form))
    except SimlibError as error:
        return refused(request, error, template, given=fields_of(form))
    finally:
        await form.close()


def fields_of(form: FormData) -> dict[str, str]:
    """Browsers send each line break as two characters."""
    return {name: value.replace("\r\n", "\n") for name, value in form.items() if isinstance(value, str)}


def _submission(form: FormData) -> Submission:
    fields = fields_of(form)
    text = fields.get("text", "")
    title, published, collection = (
        fields.get(name, "").strip() or None for name in ("title", "published", "collection")
    )
    return Submission(
        text=text,
        url=_with_scheme(fields.get("url", "").strip()),
        files=[file for file in form.getlist("file") if isinstance(file, UploadFile)],
        details={"title": title or _opening(text), "published": published},
        reading=ReadOptions(collection=collection),
        stable_ids=bool(fields.get("stable_ids")),
    )


def _with_scheme(url: str) -> str:
    """As a browser's address bar takes it."""
    return f"https://{url}" if url and ":" not in url.partition("/")[0] else url


def _opening(text: str) -> str:
    line = text.lstrip()[: TITLE_CHARACTERS + 1].partition("\n")[0].strip()
    if len(line) <= TITLE_CHARACTERS:
        return line
    space = line.rfind(" ", TITLE_CHARACTERS // 2)
    return f"{line[: space if space > 0 else TITLE_CHARACTERS // 2]}…"
