"""Save sites and drop folders by name, for the daily run."""

from typing import TYPE_CHECKING

import simlib
from simlib.cli.command import Context, Parser
from simlib.cli.plan_flags import add_plan_flags, read_plan_settings
from simlib.text.printable import pluralise

if TYPE_CHECKING:
    from simlib.crawl.plan import SavedSource


def add_arguments(group: Parser) -> None:
    parser = group.add_verb(add)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("urls", nargs="+", metavar="URL|FOLDER", help="a site's start URLs, or one folder")
    parser.add_switch("--replace", "change the source of this name")
    parser.add_json()
    add_plan_flags(parser)
    about = "let the start URLs' own hosts be private addresses, as on an intranet"
    parser.add_argument("--allow-private", action="store_true", default=None, help=about)
    about = "in a folder, rows with one id are versions of one document, whichever files they come in"
    parser.add_switch("--stable-ids", about)
    group.add_verb(list_).add_json()
    group.add_verb(remove).add_argument("names", nargs="+", metavar="NAME")


def add(context: Context) -> None:
    """Save a site with its settings and focus, or a drop folder."""
    from simlib.crawl.requests import build_request
    from simlib.crawl.sources import add_folder, add_site

    database, settings, (first, *others) = context.corpus.database, read_plan_settings(context), context.urls
    if "://" in first:
        request = build_request(context.urls, context.focus, context.say, **settings)
        source = add_site(database, context.name, request, context.replace)
    elif others or context.focus or settings.keys() - {"collection"}:
        raise simlib.SimlibError(
            f"{first} has no https://, so it is taken for a folder, which takes only --collection and --stable-ids"
        )
    else:
        source = add_folder(database, context.name, first, context.collection, context.replace, context.stable_ids)
    context.show(source, *_format_source(source))


def list_(context: Context) -> None:
    """Show the saved sources."""
    from simlib.crawl.source_table import list_sources

    if not context.show_each(list_sources(context.corpus.database), _format_source):
        context.say("No source is saved; add one with `simlib sources add NAME URL`.")


def remove(context: Context) -> None:
    """Forget sources, and what their crawls have seen. Their documents stay."""
    from simlib.crawl.sources import remove_sources

    remove_sources(context.corpus.database, context.names)
    context.print(f"Removed {pluralise(len(set(context.names)), 'source')}.")


def _format_source(source: "SavedSource") -> list[str]:
    """Describe a source in one line, with the settings that are not the defaults."""
    if not (plan := source.plan):
        return [f"{source.name}: {source.kind} {source.path}, collection {source.collection}"]
    usual = type(plan)(urls=plan.urls)
    own = {name: getattr(plan, name) for name in plan.__struct_fields__ if getattr(plan, name) != getattr(usual, name)}
    details = [name.replace("_", "-") + ("" if value is True else f" {value}") for name, value in own.items()]
    focus = [f"a focus of {pluralise(source.examples, 'example')}"] if source.examples else []
    return [", ".join([f"{source.name}: {source.kind} {' '.join(plan.urls)}", *details, *focus])]
