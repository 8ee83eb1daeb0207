"""The commands that save sites and drop folders by name."""

import argparse

import simlib
from simlib.cli.arguments import DONE, Commands, add_command, add_json, add_verbs
from simlib.cli.plans import add_plan, plan_settings


def add_commands(commands: Commands) -> None:
    verbs = add_verbs(commands, "sources", "Save sites and drop folders by name, for the daily run.")
    parser = add_command(verbs, add)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("urls", nargs="+", metavar="URL|FOLDER", help="a site's start URLs, or one folder")
    parser.add_argument("--replace", action="store_true", help="change the source of this name")
    add_json(parser)
    add_plan(parser)
    about = "let the start URLs' own hosts be private addresses, as on an intranet"
    parser.add_argument("--allow-private", action="store_true", default=None, help=about)
    about = "in a folder, rows with one id are versions of one document, whichever files they come in"
    parser.add_argument("--stable-ids", action="store_true", help=about)
    add_json(add_command(verbs, list_))
    add_command(verbs, remove).add_argument("names", nargs="+", metavar="NAME")


def add(options: argparse.Namespace) -> int:
    """Save a site with its settings and focus, or a drop folder."""
    from simlib.cli.console import say
    from simlib.cli.crawled import show_sources
    from simlib.crawl.requests import request_for
    from simlib.crawl.sources import add_folder, add_site

    settings, (first, *others) = plan_settings(options), options.urls
    with simlib.Corpus.open() as corpus:
        if "://" in first:
            request = request_for(options.urls, options.focus, say, **settings)
            source = add_site(corpus.database, options.name, request, options.replace)
        elif others or options.focus or settings.keys() - {"collection"}:
            raise simlib.SimlibError(
                f"{first} has no https://, so it is taken for a folder, which takes only --collection and --stable-ids"
            )
        else:
            source = add_folder(
                corpus.database, options.name, first, options.collection, options.replace, options.stable_ids
            )
    return show_sources([source], options)


def list_(options: argparse.Namespace) -> int:
    """Show the saved sources."""
    from simlib.cli.crawled import show_sources
    from simlib.crawl.source_table import all_sources

    with simlib.Corpus.open() as corpus:
        return show_sources(all_sources(corpus.database), options)


def remove(options: argparse.Namespace) -> int:
    """Forget sources, and what their crawls have seen. Their documents stay."""
    from simlib.crawl.sources import remove_sources
    from simlib.text.printable import pluralise

    with simlib.Corpus.open() as corpus:
        remove_sources(corpus.database, options.names)
    print(f"Removed {pluralise(len(set(options.names)), 'source')}.")
    return DONE
