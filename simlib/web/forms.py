"""A form's fields and files, within the limits."""

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request

from simlib.model.serving import RefusalError
from simlib.web.limits import MOST_FIELDS, MOST_FILES, MOST_JSON_BYTES


async def read_form(request: Request) -> FormData:
    try:
        form = await request.form(max_files=MOST_FILES, max_fields=MOST_FIELDS, max_part_size=MOST_JSON_BYTES)
        for name, value in form.multi_items():  # A form may name a charset that spells half a character.
            f"{name}{value if isinstance(value, str) else ''}".encode()
    except (HTTPException, ValueError) as error:
        cause = error.detail if isinstance(error, HTTPException) else str(error)
        if cause.startswith("Too many files"):
            message = f"a request takes {MOST_FILES:,} files at most"
            raise RefusalError(413, "too_many_files", message, limit=MOST_FILES) from None
        raise RefusalError(400, "bad_form", f"the form can't be read: {cause}") from None
    return form
