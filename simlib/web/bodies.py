"""Declares and parses request bodies, which come as JSON or as a form with the same fields."""

from itertools import starmap
from typing import Annotated, Any, Literal, TypeVar, get_args, get_type_hints

import msgspec
from msgspec import Meta, Struct
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from simlib.check.options import CheckOptions, Option, offered
from simlib.errors import SimlibError
from simlib.matches.results import Review
from simlib.readers.options import DateOrder, ReadOptions
from simlib.related.results import LEVELS, LIMIT
from simlib.web.inputs import RequestInput
from simlib.web.limits import MAX_FIELDS, MAX_FILES, MAX_JSON_BYTES, MAX_PAGE_SIZE
from simlib.web.statuses import bad_request

Body = TypeVar("Body", bound=Struct)
Name = Annotated[str, Meta(max_length=4096)]
Id = Name | Annotated[int, Meta(ge=-(1 << 63), le=(1 << 63) - 1)] | float
_MAX_ITEMS = Meta(max_length=MAX_FIELDS)
_SCALARS = {"switch": bool, "number": Annotated[int, Meta(ge=0, le=10**6)], "text": Name, "date": Name}
_DETAILS = ("id", "title", "url", "published", "author", "label", "first_seen")
_READING = ReadOptions.__dataclass_fields__.keys() - {"collection_column"}


# An unknown field is refused, since a misspelt option would change a score unseen. So is, at its first bracket,
# any JSON that is nested deeper than these types.
class Row(Struct, kw_only=True, forbid_unknown_fields=True):
    """One document."""

    text: Annotated[str | None, Meta(description="Always a text, never a path.")] = None
    id: Annotated[Id | None, Meta(description="By default a hash of its text and details.")] = None
    title: str | None = None
    url: Annotated[str | None, Meta(description="The page to fetch; or, beside a text, that text's address.")] = None
    published: Name | None = None
    author: Name | None = None
    label: Name | None = None
    first_seen: Annotated[Name | None, Meta(description="By default the time at which it is stored.")] = None


class InputBody(Row, kw_only=True):
    """A text, a URL, documents, or in a form the field `file`."""

    documents: Annotated[list[Row], Meta(description="Several texts, in place of one.")] = []
    collection: Annotated[
        Name | None, Meta(description="Where to add it. In a check, the document of its id there is no source.")
    ] = None
    encoding: Annotated[Name | None, Meta(description="Of the files. By default it is detected.")] = None
    input_format: Annotated[Name | None, Meta(description="A suffix, where a file's name has a wrong one.")] = None
    text_column: Name | None = None
    id_column: Name | None = None
    title_column: Name | None = None
    url_column: Name | None = None
    published_column: Name | None = None
    label_column: Name | None = None
    author_column: Name | None = None
    first_seen_column: Name | None = None
    id_scope_column: Name | None = None
    date_order: DateOrder | None = None
    stable_ids: Annotated[bool, Meta(description="Rows with one id are one document, in whichever file.")] = False

    def submission(self, files: list[UploadFile]) -> RequestInput:
        if self.documents and any(getattr(self, name) for name in _READING if name.endswith("_column")):
            raise bad_request("columns are named for files, not for `documents`")
        return RequestInput(
            text=self.text,
            url=None if self.text is not None else self.url,
            files=files,
            rows=[msgspec.structs.asdict(row) for row in self.documents],
            details={name: getattr(self, name) for name in _DETAILS},
            reading=ReadOptions(**{name: getattr(self, name) or None for name in _READING}),
            stable_ids=self.stable_ids,
        )


def _make_field(name: str, option: Option) -> tuple[str, Any, Any]:
    """Return the name, type and default with which a request takes one of a check's options."""
    default = getattr(CheckOptions, name)
    kind: Any = _SCALARS.get(option.kind)
    description = f"{option.label}. {option.description}"
    if option.kind == "documents":
        kind, description = Annotated[list[str], _MAX_ITEMS], f"{description} Always texts, never paths."
    elif kind is None:
        takes_ids = get_args(get_type_hints(CheckOptions)[name]) != (str,)
        item: Any = Literal[option.choices] if option.choices else Id if takes_ids else Name
        kind = Annotated[list[item], _MAX_ITEMS]
    kind = kind | None if default is None else kind
    default = list(default) if isinstance(default, tuple) else default
    return name, Annotated[kind, Meta(description=description)], default


_WithOptions: Any = msgspec.defstruct(
    "_WithOptions", starmap(_make_field, offered().items()), bases=(InputBody,), kw_only=True
)


class CheckRequest(_WithOptions, kw_only=True):  # type: ignore[misc, call-arg]
    """What to check, and the check's options."""

    source_texts: Annotated[bool, Meta(description="Give each source's whole text.")] = False
    keep: Annotated[bool, Meta(description="Keep the report, at the address in the header Location.")] = False

    def options(self) -> CheckOptions:
        return CheckOptions(**{name: getattr(self, name) for name in (*offered(), "source_texts")})


class AddRequest(InputBody, kw_only=True):
    replace: Annotated[bool, Meta(description="Drop the older versions of these ids.")] = False


class RelatedRequest(InputBody, kw_only=True):
    level: Annotated[int, Meta(ge=1, le=LEVELS)] | None = None
    limit: Annotated[int, Meta(ge=1, le=MAX_PAGE_SIZE)] = LIMIT
    category: Name | None = None


class ReviewRequest(Struct, forbid_unknown_fields=True):
    review: Review


async def read_body(request: Request, kind: type[Body]) -> tuple[Body, list[UploadFile]]:
    """Return a request's body and files. JSON is known by its opening brace, since `curl -d` calls it a form."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if media_type == "multipart/form-data":
            return await _from_form(request, kind)
        content = (await request.body()).removeprefix("\ufeff".encode()).lstrip()
        if media_type == "application/x-www-form-urlencoded" and not content.startswith(b"{"):
            return await _from_form(request, kind)
        return msgspec.json.decode(content, type=kind), []
    except msgspec.ValidationError as error:
        raise bad_request(str(error)[:500]) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        # msgspec says the same of an escape such as \ud800 that stands alone.
        cause = "it is cut short, or has half a surrogate pair" if "truncated" in str(error) else error
        raise bad_request(f"the body is neither a form nor JSON in UTF-8: {cause}", "malformed") from None


async def read_form(request: Request) -> FormData:
    """Return a form's fields and files, within the limits."""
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


async def _from_form(request: Request, kind: type[Body]) -> tuple[Body, list[UploadFile]]:
    form, fields, files = await read_form(request), dict[str, Any](), []
    lists = {field.name for field in msgspec.structs.fields(kind) if field.default_factory is list}
    for name, value in form.multi_items():
        if isinstance(value, UploadFile) != (name == "file") and value:
            raise bad_request("send each file, with its name, in a field called `file`; with curl: -F file=@PATH")
        if isinstance(value, UploadFile):
            files.append(value)
        elif value and name in lists:
            fields.setdefault(name, []).append(value)
        elif value:
            fields[name] = value
    return msgspec.convert(fields, kind, strict=False), files
