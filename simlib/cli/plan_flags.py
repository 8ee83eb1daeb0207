"""The flags that say what a crawl fetches, which `crawl` and `sources add` share."""

import re
from argparse import ArgumentTypeError
from typing import Any

from simlib.cli.command import Context, Parser

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


def add_plan_flags(parser: Parser) -> None:
    """Add the flags of a crawl's plan. None has a default here, so that only what is typed overrules a saved source."""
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
    add("--max-time", type=parse_seconds, metavar="TIME", help="such as 90s or 20m (default: 6h)")
    about = "like addresses in a row that may lead to no new article (default: 15)"
    add("--max-barren", type=int, metavar="N", help=about)
    add("--delay", type=parse_seconds, metavar="S", help="seconds between requests to a host (default: 1)")
    add("--timeout", type=parse_seconds, metavar="S", help="seconds for one answer (default: 60)")


def parse_seconds(text: str) -> float:
    """Return the seconds in a duration such as 0.5, 90s, 20m or 6h."""
    if not (parts := re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([smhd]?)", text.strip().lower())):
        raise ArgumentTypeError(f"{text!r} is not a time; write 0.5, 90s, 20m or 6h")
    return float(parts[1]) * _SECONDS[parts[2]]


def read_plan_settings(context: Context) -> dict[str, Any]:
    """Return the fields of `Plan` that were given as flags."""
    from simlib.crawl.plan import Plan

    return context.pick(*(name for name in Plan.__struct_fields__ if name != "urls"))
