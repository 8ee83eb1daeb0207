"""The command that crawls sites."""

import argparse
from typing import TYPE_CHECKING

import simlib
from simlib.cli.arguments import DONE, Commands, add_command, add_json
from simlib.cli.plans import add_plan, plan_settings

if TYPE_CHECKING:
    from simlib.crawl.requests import Request
    from simlib.store.database import Database


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, crawl)
    parser.add_argument("urls", nargs="*", metavar="URL", help="where to start: a page, a sitemap or a feed")
    parser.add_argument("--source", action="append", metavar="NAME", help="a site that `simlib sources add` saved")
    parser.add_argument("--all-sources", action="store_true", help="every saved site")
    parser.add_argument("--afresh", action="store_true", help="forget what earlier runs saw, and fetch it all again")
    parser.add_argument("--restore-deleted", action="store_true", help="--afresh, and store deleted documents again")
    add_json(parser)
    add_plan(parser)
    group = parser.add_argument_group("several workers").add_mutually_exclusive_group()
    group.add_argument("--join", action="store_true", help="work on the crawls that are under way in this store")
    group.add_argument("--hand-out", action="store_true", help="begin, fetch nothing, and print a batch for each host")
    group.add_argument("--batch", action="append", metavar="ID", help="work on a batch that was handed out")


def crawl(options: argparse.Namespace) -> int:
    """Fetch a site's articles into the corpus, best pages first.

    Running it again resumes a crawl that was killed, or fetches what is new or changed.
    """
    from simlib.cli.console import progress_bars, say, write_json
    from simlib.cli.crawled import show_crawled
    from simlib.crawl import crawl as jobs

    how = {"afresh": options.afresh, "restore_deleted": options.restore_deleted}
    if sum(map(bool, (options.urls, options.source, options.all_sources, options.join, options.batch))) != 1:
        raise simlib.SimlibError("give one of: URLs, --source NAME, --all-sources, --join, --batch ID")
    if (options.join or options.batch) and (plan_settings(options) or options.focus or any(how.values())):
        raise simlib.SimlibError("a worker takes its settings from the command that began the crawl; give them there")
    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        database = corpus.database
        if options.hand_out:
            for batch in jobs.hand_out(database, _requests(database, options), **how):
                write_json({"batch": batch}) if options.json else print(batch)
            return DONE
        if options.batch:
            jobs.work_on(database, *options.batch, progress=progress)
            done, otherwise = jobs.summaries(database, options.batch), "This batch is done; others are not yet."
        elif options.join:
            done, otherwise = jobs.join(database, progress), "No crawl is under way."
        else:
            done, otherwise = jobs.crawl_all(database, _requests(database, options), progress, **how), ""
    if not done:
        say(otherwise)
    return show_crawled(done, options)


def _requests(database: "Database", options: argparse.Namespace) -> list["Request"]:
    from simlib.cli.console import say
    from simlib.crawl.requests import request_for, saved_requests

    if options.urls:
        return [request_for(options.urls, options.focus, say, allow_private=True, **plan_settings(options))]
    if options.focus:
        raise simlib.SimlibError("a saved source keeps its own focus; change it with `simlib sources add --replace`")
    if requests := saved_requests(database, options.source, **plan_settings(options)):
        return requests
    raise simlib.SimlibError("no site is saved; add one with `simlib sources add NAME URL`")
