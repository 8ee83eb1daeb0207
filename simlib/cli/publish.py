"""Bring the search engine up to date with the corpus.

`simlib run` does this too. It is safe to stop and to repeat.
"""

from simlib.cli.command import Context, Parser
from simlib.text.printable import pluralise


def add_arguments(parser: Parser) -> None:
    parser.add_switch("--rebuild", "fill new indices, while the old ones go on serving")
    parser.add_json()


def run(context: Context) -> None:
    from simlib.search import publish

    database, url = context.corpus.database, publish.require_url(context.corpus.elasticsearch_url)
    counts = (publish.rebuild if context.rebuild else publish.publish)(database, url, context.progress)
    aliases = publish.get_aliases(database, url)
    sent = f"{pluralise(counts['documents'], 'document')} and {pluralise(counts['passages'], 'matched passage')}"
    lines = [f"Published {sent}; deleted {counts['deleted']:,}.", f"Indices: {', '.join(aliases.values())}"]
    context.show({**counts, "indices": aliases}, *lines)
    if refused := counts["set_aside"]:
        context.warn(f"The engine refused {pluralise(refused, 'document')}; `simlib set-aside` says why.")
