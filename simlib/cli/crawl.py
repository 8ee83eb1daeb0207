"""Fetch a site's articles into the corpus, best pages first.

Running it again resumes a crawl that was killed, or fetches what is new or changed.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import simlib
from simlib.cli.command import Context, Parser
from simlib.cli.exit_status import INCOMPLETE, WRONG_CALL
from simlib.cli.plan_flags import add_plan_flags, read_plan_settings
from simlib.text.printable import pluralise

if TYPE_CHECKING:
    from simlib.crawl.plan import CrawlResult, Limit
    from simlib.crawl.requests import Request

_STOPPED_BY: "dict[Limit, str]" = {
    "pages": "Stopped by the limit of pages (--max-pages).",
    "time": "Stopped by the limit of time (--max-time).",
    "depth": "Stopped at the limit of depth (--max-depth).",
    "trap": "Stopped at the limit of like addresses in a row with no new article, as in a calendar (--max-barren).",
    "site": "Stopped by a site that is down, or that asked for a long pause.",
}


def add_arguments(parser: Parser) -> None:
    parser.add_argument("urls", nargs="*", metavar="URL", help="where to start: a page, a sitemap or a feed")
    parser.add_argument("--source", action="append", metavar="NAME", help="a site that `simlib sources add` saved")
    parser.add_switch("--all-sources", "every saved site")
    parser.add_switch("--afresh", "forget what earlier runs saw, and fetch it all again")
    parser.add_switch("--restore-deleted", "--afresh, and store deleted documents again")
    parser.add_json()
    add_plan_flags(parser)
    group = parser.add_argument_group("several workers").add_mutually_exclusive_group()
    group.add_argument("--join", action="store_true", help="work on the crawls that are under way in this store")
    group.add_argument("--hand-out", action="store_true", help="begin, fetch nothing, and print a batch for each host")
    group.add_argument("--batch", action="append", metavar="ID", help="work on a batch that was handed out")


def run(context: Context) -> None:
    from simlib.crawl import crawl

    restart = context.pick("afresh", "restore_deleted")
    if sum(map(bool, (context.urls, context.source, context.all_sources, context.join, context.batch))) != 1:
        raise simlib.SimlibError("give one of: URLs, --source NAME, --all-sources, --join, --batch ID")
    if (context.join or context.batch) and (read_plan_settings(context) or context.focus or any(restart.values())):
        raise simlib.SimlibError("a worker takes its settings from the command that began the crawl; give them there")
    database, progress = context.corpus.database, context.progress
    if context.hand_out:
        for batch in crawl.create_batches(database, _make_requests(context), **restart):
            context.show({"batch": batch}, batch)
        return
    if context.batch:
        crawl.crawl_batches(database, *context.batch, progress=progress)
        results = crawl.get_results(database, context.batch)
    elif context.join:
        results = crawl.join_crawls(database, progress)
    else:
        results = crawl.crawl_all(database, _make_requests(context), progress, **restart)
    progress.stop()
    if not results:
        context.say("This batch is done; others are not yet." if context.batch else "No crawl is under way.")
    for result in results:
        _show_result(context, result, named=len(results) > 1)
    context.set_status(WRONG_CALL, results and not any(result.reached for result in results))


def _make_requests(context: Context) -> list["Request"]:
    from simlib.crawl.requests import build_request, load_requests

    settings = read_plan_settings(context)
    if context.urls:
        return [build_request(context.urls, context.focus, context.say, allow_private=True, **settings)]
    if context.focus:
        raise simlib.SimlibError("a saved source keeps its own focus; change it with `simlib sources add --replace`")
    if requests := load_requests(context.corpus.database, context.source, **settings):
        return requests
    raise simlib.SimlibError("no site is saved; add one with `simlib sources add NAME URL`")


def _show_result(context: Context, result: "CrawlResult", named: bool) -> None:
    for failure in result.failures if result.reached else ():
        context.say(f"{failure.url}: {failure.reason}")
    for error in result.errors:
        context.say(f"simlib: {error}")
    if context.json or result.reached:
        context.show(result, *_format_result(result, named))
    context.set_status(INCOMPLETE, result.failures or result.errors)


def _format_result(result: "CrawlResult", named: bool) -> Iterator[str]:
    versions = f" ({pluralise(result.new_versions, 'new version')})" if result.new_versions else ""
    counts = f"{result.stored:,} stored{versions}, {result.unchanged:,} unchanged, {result.skipped:,} skipped"
    name = f"{result.source or ' '.join(result.urls)}: " if named else ""
    yield f"{name}Fetched {pluralise(result.fetched, 'page')}: {counts}, {result.failed:,} failed."
    if result.records:
        yield f"Stored {pluralise(result.records, 'record')} of these pages."
    for outcome, reasons in (("skipped", result.skipped_reasons), ("failed", result.failed_reasons)):
        yield from (f"{count:>9,} {outcome}: {reason}" for reason, count in reasons.items())
    yield from (_STOPPED_BY[limit] for limit in result.stopped_by)
    if result.waiting:
        yield f"Run it again for the {result.waiting:,} still waiting."
