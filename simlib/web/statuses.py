"""The HTTP status and the public code with which each error is answered."""

from msgspec import Struct

from simlib.errors import INVALID, Message, SimlibError

STATUSES = {
    code: status
    for status, codes in (
        (400, "bad_form foreign_host malformed"),
        (401, "sign_in_needed wrong_token"),
        (403, "cross_site"),
        (404, "no_collection no_document no_match no_report not_found"),
        (405, "wrong_method"),
        (413, "batch_too_large body_too_large text_too_large too_many_documents too_many_files"),
        (422, "ambiguous_id bad_collection bad_date bad_page bad_request empty_query"),
        (422, "invalid no_documents nothing_given private_url several_documents several_given"),
        (422, "unreadable url_unreadable"),
        (429, "busy too_many_requests too_many_tries"),
        (500, "failed"),
        (503, "no_room session_not_kept store_down worker_lost"),
    )
    for code in codes.split()
}
# The API has one code for each of these pairs.
PUBLIC_CODES = {"malformed": "bad_request", "no_room": "store_down", "session_not_kept": INVALID}


class Failure(Struct, frozen=True):
    code: str
    """Stays the same from release to release."""
    message: str
    details: dict[str, str | int]


def bad_request(cause: str, code: str = "bad_request") -> SimlibError:
    return SimlibError(cause, code, cause=cause)


def http_status(error: SimlibError) -> int:
    return STATUSES.get(error.code, STATUSES[INVALID])


def to_public_message(error: SimlibError) -> Message:
    """Return an error's message under its public code. One that has no status of its own is the cause of `invalid`."""
    if error.code == INVALID or error.code not in STATUSES:
        return Message(INVALID, str(error), {"cause": error.message})
    return Message(PUBLIC_CODES.get(error.code, error.code), str(error), error.fields)


def to_failure(error: SimlibError) -> Failure:
    message = to_public_message(error)
    details = {name: each if isinstance(each, int) else str(each) for name, each in message.fields.items()}
    return Failure(message.code, message.text, details)
