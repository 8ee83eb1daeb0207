"""Tells an editor, in plain words, why a request was not served."""

from dataclasses import dataclass

from fastapi import Request, Response

from simlib.errors import SimlibError
from simlib.report.translation import LANGUAGES, N_, gettext
from simlib.report.wording import format_fields, reason
from simlib.web.pages.rendering import PARAMETER, choose_language, render
from simlib.web.statuses import http_status, to_public_message

CAUSES = {
    "nothing_given": N_("There is no text. Paste one, choose a file or give a web address."),
    "several_given": N_("Give only one of a text, files and a web address. Clear the others and try again."),
    "ambiguous_id": N_("Several documents have this id. Choose one from the corpus."),
    "no_documents": N_("No text was found in it. The file may be empty."),
    "several_documents": N_("This holds several documents. Give one at a time here."),
    "unreadable": N_("%(file)s: %(cause)s."),
    "url_unreadable": N_("%(url)s %(cause)s."),
    "private_url": N_("%(url)s is a private address, which this server does not fetch. Paste the page's text instead."),
    "text_too_large": N_("The text is larger than the limit of %(megabytes)s MB. Split it into parts."),
    "body_too_large": N_("This is larger than the limit of %(megabytes)s MB. Send less at a time."),
    "too_many_files": N_("There are more than %(limit)s files. Send fewer at a time."),
    "too_many_documents": N_("There are more than %(limit)s documents. Send fewer at a time."),
    "batch_too_large": N_("There are more than %(limit)s characters in all. Send less at a time."),
    "bad_date": N_("“%(given)s” is not a clear date. Write it like 2024-03-31."),
    "bad_collection": N_("A collection's name has %(limit)s ordinary characters at most."),
    "bad_page": N_("This list has no such page."),
    "bad_form": N_("The form did not arrive whole. Send it again."),
    "bad_request": N_("The address or the form is not as expected: %(cause)s."),
    "empty_query": N_("Type some words to search for."),
    "invalid": N_("This can't be done: %(cause)s."),
    "no_report": N_("This report is gone: it expired, or it or a document that it quotes was deleted."),
    "no_document": N_("There is no such document. It may have been deleted."),
    "no_collection": N_("There is no collection named “%(collection)s”."),
    "no_match": N_("There is no such match. One of its documents may have been deleted."),
    "not_found": N_("There is no page at this address."),
    "wrong_method": N_("This address can't be opened in that way."),
    "foreign_host": N_("This server does not answer to the name “%(host)s”. Its operator can allow that name."),
    "cross_site": N_("This request came from another site, so it was refused."),
    "sign_in_needed": N_("You are not signed in. Sign in, then send this again."),
    "wrong_token": N_("That token is wrong. Ask whoever runs this server for it."),
    "too_many_tries": N_("Too many wrong tokens. Try again in %(seconds)s s."),
    "too_many_requests": N_("Too many requests. Try again in %(seconds)s s."),
    "busy": N_("The server is busy. Try again in %(seconds)s s."),
    "store_down": N_("The database does not answer. Try again shortly, or tell whoever runs this server."),
    "worker_lost": N_("The work stopped, perhaps for want of memory. Try again, or send less."),
    "failed": N_("Something went wrong in the server. Its log says what."),
}


@dataclass(frozen=True)
class Refusal:
    """An error that is put into words while the page is rendered, and so in the page's language."""

    error: SimlibError

    def __str__(self) -> str:
        message = to_public_message(self.error)
        try:
            return gettext(CAUSES[message.code], **format_fields(message))
        except KeyError:  # The page that tells of a fault must not fail itself.
            return gettext(CAUSES["invalid"], cause=reason(self.error.message))


def render_refusal(
    request: Request, error: SimlibError, template: str = "refused.html", /, **values: object
) -> Response:
    """Render an error on a page of its own, or above the form that was sent."""
    if template == "refused.html" and request.method != "GET":  # Its address has no page to open again.
        values["switches"] = {code: f"/?{PARAMETER}={code}" for code in LANGUAGES if code != choose_language(request)}
    return render(request, template, http_status(error), refusal=Refusal(error), **values)
