"""The commands of the search engine: search, publish, kibana."""

import sys
from argparse import Namespace

import simlib
from simlib.cli.arguments import DONE, INCOMPLETE, Commands, add_command, add_json, add_verbs


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, search)
    parser.add_argument(
        "query", nargs="+", metavar="QUERY", help="""words, and phrases in quotes: '"night baker" flour'"""
    )
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many to give (default: 10)")
    parser.add_argument("--collection", metavar="NAME", help="only in this collection")
    parser.add_argument("--site", help="only on this site and its subdomains")
    parser.add_argument("--category", metavar="NAME", help="only in this category")
    add_json(parser)

    parser = add_command(commands, publish)
    parser.add_argument("--rebuild", action="store_true", help="fill new indices, while the old ones go on serving")
    add_json(parser)

    verbs = add_verbs(commands, "kibana", "Give Kibana a dashboard of reuse, and a search of matched passages.")
    parser = add_command(verbs, install)
    parser.add_argument("--url", help="Kibana's (default: SIMLIB_KIBANA_URL, or else http://127.0.0.1:5601)")
    parser.add_argument("--overwrite", action="store_true", help="also replace those that it has, with your edits")
    add_json(parser)
    add_command(verbs, export)


def search(options: Namespace) -> int:
    """Search the corpus's full text, through Elasticsearch.

    It finds the documents that hold every word, in either Chinese script and any case or width.
    """
    from simlib.cli.console import progress_bars, say, write_json
    from simlib.search.search import search
    from simlib.text.printable import pluralise

    choices = {name: getattr(options, name) for name in ("limit", "collection", "site", "category")}
    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        found = search(corpus.database, corpus.elasticsearch_url, " ".join(options.query), progress=progress, **choices)
    if options.json:
        for hit in found.hits:
            write_json(hit)
    else:
        from rich.console import Console
        from rich.segment import Segments

        from simlib.report.search import segments

        Console().print(Segments(segments(found)), soft_wrap=True)
    if found.waiting:
        say(f"The search engine is behind by {pluralise(found.waiting, 'document')}; `simlib publish` says why.")
    return INCOMPLETE if found.waiting else DONE


def publish(options: Namespace) -> int:
    """Bring the search engine up to date with the corpus.

    `simlib run` does this too. It is safe to stop and to repeat.
    """
    from simlib.cli.console import progress_bars, say, write_json
    from simlib.search import publish as publishing
    from simlib.text.printable import pluralise

    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        url = publishing.configured(corpus.elasticsearch_url)
        done = (publishing.rebuild if options.rebuild else publishing.publish)(corpus.database, url, progress)
        aliases = publishing.aliases(corpus.database, url)
    if options.json:
        write_json({**done, "indices": aliases})
    else:
        sent = f"{pluralise(done['documents'], 'document')} and {pluralise(done['passages'], 'matched passage')}"
        print(f"Published {sent}; deleted {done['deleted']:,}.", f"Indices: {', '.join(aliases.values())}", sep="\n")
    if done["set_aside"]:
        say(f"The engine refused {pluralise(done['set_aside'], 'document')}; `simlib set-aside` says why.")
    return INCOMPLETE if done["set_aside"] else DONE


def install(options: Namespace) -> int:
    """Import the data views, the search and the dashboard into Kibana.

    Those that Kibana already has are kept, unless you give --overwrite. Links to reports begin with SIMLIB_REPORT_URL.
    """
    from simlib import settings
    from simlib.cli.console import write_json
    from simlib.search import kibana

    with simlib.Corpus.open() as corpus:
        objects = kibana.objects_for(corpus.database, corpus.elasticsearch_url, settings.report_url())
    imported, dashboard = kibana.install(objects, options.url or settings.kibana_url(), options.overwrite)
    if options.json:
        write_json({"imported": imported, "kept": len(objects) - imported, "dashboard": dashboard})
    else:
        kept = f", and kept {len(objects) - imported} that --overwrite would replace" if imported < len(objects) else ""
        print(f"Imported {imported} objects{kept}. The dashboard is at {dashboard}")
    return DONE


def export(options: Namespace) -> int:
    """Write the same objects to standard output, as an .ndjson file for Kibana's own import page."""
    from simlib import settings
    from simlib.search import kibana
    from simlib.search.client import lines_of

    with simlib.Corpus.open() as corpus:
        objects = kibana.objects_for(corpus.database, corpus.elasticsearch_url, settings.report_url())
    sys.stdout.buffer.write(lines_of(objects))
    return DONE
