"""Make separate documents of texts that were stored as versions of one.

They keep their ids, dates and marks, and the next run matches them with one another.
"""

from simlib.cli import delete
from simlib.cli.command import Context
from simlib.text.printable import pluralise

add_arguments = delete.add_arguments


def run(context: Context) -> None:
    count = context.corpus.split(*context.ids, collection=context.collection, id_scope=context.id_scope)
    context.show({"split": count}, f"Split off {pluralise(count, 'older version')}.")
