"""Give Kibana a dashboard of reuse, and a search of matched passages."""

import sys

from simlib.cli.command import Context, Parser


def add_arguments(group: Parser) -> None:
    parser = group.add_verb(install)
    parser.add_argument("--url", help="Kibana's (default: SIMLIB_KIBANA_URL, or else http://127.0.0.1:5601)")
    parser.add_switch("--overwrite", "also replace those that it has, with your edits")
    parser.add_json()
    group.add_verb(export)


def install(context: Context) -> None:
    """Import the data views, the search and the dashboard into Kibana.

    Those that Kibana already has are kept, unless you give --overwrite. Links to reports begin with SIMLIB_REPORT_URL.
    """
    from simlib import settings
    from simlib.search import kibana

    objects = kibana.prepare_objects(context.corpus.database, context.corpus.elasticsearch_url, settings.report_url())
    imported, dashboard = kibana.install(objects, context.url or settings.kibana_url(), context.overwrite)
    note = f", and kept {kept} that --overwrite would replace" if (kept := len(objects) - imported) else ""
    line = f"Imported {imported} objects{note}. The dashboard is at {dashboard}"
    context.show({"imported": imported, "kept": kept, "dashboard": dashboard}, line)


def export(context: Context) -> None:
    """Write the same objects to standard output, as an .ndjson file for Kibana's own import page."""
    from simlib import settings
    from simlib.search import kibana
    from simlib.search.client import encode_lines

    objects = kibana.prepare_objects(context.corpus.database, context.corpus.elasticsearch_url, settings.report_url())
    sys.stdout.buffer.write(encode_lines(objects))
