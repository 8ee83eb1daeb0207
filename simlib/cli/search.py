"""Search the corpus's full text, through Elasticsearch.

It finds the documents that hold every word, in either Chinese script and any case or width.
"""

from simlib.cli.command import Context, Parser
from simlib.text.printable import pluralise


def add_arguments(parser: Parser) -> None:
    about = """words, and phrases in quotes: '"night baker" flour'"""
    parser.add_argument("query", nargs="+", metavar="QUERY", help=about)
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many to give (default: 10)")
    parser.add_argument("--collection", metavar="NAME", help="only in this collection")
    parser.add_argument("--site", help="only on this site and its subdomains")
    parser.add_argument("--category", metavar="NAME", help="only in this category")
    parser.add_json()


def run(context: Context) -> None:
    options = context.pick("limit", "collection", "site", "category", "progress")
    results = context.corpus.search(" ".join(context.query), **options)
    context.progress.stop()
    if context.json:
        for hit in results.hits:
            context.show(hit)
    else:
        from simlib.report import screen, search

        screen.print_segments(search.segments(results))
    if waiting := results.waiting:
        context.warn(f"The search engine is behind by {pluralise(waiting, 'document')}; `simlib publish` says why.")
