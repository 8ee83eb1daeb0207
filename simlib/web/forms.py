"""Reads a form's fields and files, within the limits."""

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request

from simlib.errors import SimlibError
from simlib.web.limits import MAX_FIELDS, MAX_FILES, MAX_JSON_BYTES


async def read_form(request: Request) -> FormData:
    try:
        form = await request.form(max_files=MAX_FILES, max_fields=MAX_FIELDS, max_part_size=MAX_JSON_BYTES)
        for name, value in form.multi_items():  # A form may name a charset that spells half a character.
            f"{name}{value if isinstance(value, str) else ''}".encode()
    except (HTTPException, ValueError) as error:
        cause = error.detail if isinstance(error, HTTPException) else str(error)
        if cause.startswith("Too many files"):  # Starlette raises one class for all of its limits.
            message = f"a request takes {MAX_FILES:,} files at most"
            raise SimlibError(message, "too_many_files", limit=MAX_FILES) from None
        raise SimlibError(f"the form can't be read: {cause}", "bad_form") from None
    return form
