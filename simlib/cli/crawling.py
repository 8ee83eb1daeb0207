"""The commands that crawl sites, and that save them by name."""

import argparse
import re
from typing import TYPE_CHECKING, Any

import simlib
from simlib.cli.arguments import DONE, Commands, add_command, add_json, add_verbs

if TYPE_CHECKING:
    from simlib.pipeline.crawl.plans import Request
    from simlib.store.database import Database

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, crawl)
    parser.add_argument("urls", nargs="*", metavar="URL", help="where to start: a page, a sitemap or a feed")
    parser.add_argument("--source", action="append", metavar="NAME", help="a site that `simlib sources add` saved")
    parser.add_argument("--all-sources", action="store_true", help="every saved site")
    parser.add_argument("--afresh", action="store_true", help="forget what earlier runs saw, and fetch it all again")
    parser.add_argument("--restore-deleted", action="store_true", help="--afresh, and store deleted documents again")
    add_json(parser)
    _add_plan(parser)
    group = parser.add_argument_group("several workers").add_mutually_exclusive_group()
    group.add_argument("--join", action="store_true", help="work on the crawls that are under way in this store")
    group.add_argument("--hand-out", action="store_true", help="begin, fetch nothing, and print a batch for each host")
    group.add_argument("--batch", action="append", metavar="ID", help="work on a batch that was handed out")

    verbs = add_verbs(commands, "sources", "Save sites and drop folders by name, for the daily run.")
    parser = add_command(verbs, add)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("urls", nargs="+", metavar="URL|FOLDER", help="a site's start URLs, or one folder")
    parser.add_argument("--replace", action="store_true", help="change the source of this name")
    add_json(parser)
    _add_plan(parser)
    about = "let the start URLs' own hosts be private addresses, as on an intranet"
    parser.add_argument("--allow-private", action="store_true", default=None, help=about)
    add_json(add_command(verbs, list_))
    add_command(verbs, remove).add_argument("names", nargs="+", metavar="NAME")


def _add_plan(parser: argparse.ArgumentParser) -> None:
    """None of these has a default here, so that only what is typed overrules a saved source."""
    add = parser.add_argument_group("what to fetch").add_argument
    add("--collection", metavar="NAME", help="where the documents go (default: the site's host)")
    add("--strategy", metavar="NAME", help="which pages come first: bfs, dfs, pagerank or opic (default: opic)")
    add("--focus", metavar="PATH", help="example documents, or `commerce`: pages on their topic come first instead")
    add("--include", action="append", metavar="PATH", help="only paths that begin so; * stands for anything")
    add("--exclude", action="append", metavar="PATH", help="no paths that begin so")
    add("--records", action="store_true", default=None, help="store each comment, review or post as a document")
    add("--subdomains", action="store_true", default=None, help="also the hosts under the start URL's")
    add = parser.add_argument_group("limits of one run").add_argument
    add("--max-pages", type=int, metavar="N", help="(default: 10000)")
    add("--max-depth", type=int, metavar="N", help="links from a start URL (default: 1000)")
    add("--max-time", type=seconds, metavar="TIME", help="such as 90s or 20m (default: 6h)")
    about = "like addresses in a row that may lead to no new article (default: 15)"
    add("--max-barren", type=int, metavar="N", help=about)
    add("--delay", type=seconds, metavar="S", help="seconds between requests to a host (default: 1)")
    add("--timeout", type=seconds, metavar="S", help="seconds for one answer (default: 60)")


def seconds(text: str) -> float:
    if not (parts := re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([smhd]?)", text.strip().lower())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time; write 0.5, 90s, 20m or 6h")
    return float(parts[1]) * _SECONDS[parts[2]]


def crawl(options: argparse.Namespace) -> int:
    """Fetch a site's articles into the corpus, best pages first.

    Running it again resumes a crawl that was killed, or fetches what is new or changed.
    """
    from simlib.cli.console import progress_bars, say, write_json
    from simlib.cli.crawled import show_crawled
    from simlib.pipeline.crawl import jobs

    how = {"afresh": options.afresh, "restore_deleted": options.restore_deleted}
    if sum(map(bool, (options.urls, options.source, options.all_sources, options.join, options.batch))) != 1:
        raise simlib.SimlibError("give one of: URLs, --source NAME, --all-sources, --join, --batch ID")
    if (options.join or options.batch) and (_settings(options) or options.focus or any(how.values())):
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


def add(options: argparse.Namespace) -> int:
    """Save a site with its settings and focus, or a drop folder."""
    from simlib.cli.console import say
    from simlib.cli.crawled import show_sources
    from simlib.pipeline.crawl.plans import request_for
    from simlib.pipeline.crawl.saving import add_folder, add_site

    settings, (first, *others) = _settings(options), options.urls
    with simlib.Corpus.open() as corpus:
        if "://" in first:
            request = request_for(options.urls, options.focus, say, **settings)
            source = add_site(corpus.database, options.name, request, options.replace)
        elif others or options.focus or settings.keys() - {"collection"}:
            raise simlib.SimlibError(
                f"{first} has no https://, so it is taken for a folder, which takes only --collection"
            )
        else:
            source = add_folder(corpus.database, options.name, first, options.collection, options.replace)
    return show_sources([source], options)


def list_(options: argparse.Namespace) -> int:
    """Show the saved sources."""
    from simlib.cli.crawled import show_sources
    from simlib.store.sources import all_sources

    with simlib.Corpus.open() as corpus:
        return show_sources(all_sources(corpus.database), options)


def remove(options: argparse.Namespace) -> int:
    """Forget sources, and what their crawls have seen. Their documents stay."""
    from simlib.pipeline.crawl.saving import remove_sources
    from simlib.report.printable import counted

    with simlib.Corpus.open() as corpus:
        remove_sources(corpus.database, options.names)
    print(f"Removed {counted(len(set(options.names)), 'source')}.")
    return DONE


def _settings(options: argparse.Namespace) -> dict[str, Any]:
    from simlib.model.crawling import Plan

    given = {name: getattr(options, name, None) for name in Plan.__struct_fields__ if name != "urls"}
    return {name: value for name, value in given.items() if value is not None}


def _requests(database: "Database", options: argparse.Namespace) -> list["Request"]:
    from simlib.cli.console import say
    from simlib.pipeline.crawl.plans import request_for, saved_requests

    if options.urls:
        return [request_for(options.urls, options.focus, say, allow_private=True, **_settings(options))]
    if options.focus:
        raise simlib.SimlibError("a saved source keeps its own focus; change it with `simlib sources add --replace`")
    if requests := saved_requests(database, options.source, **_settings(options)):
        return requests
    raise simlib.SimlibError("no site is saved; add one with `simlib sources add NAME URL`")
