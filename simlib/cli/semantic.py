"""The commands that turn embeddings on and off for the corpus."""

import argparse

import simlib
from simlib.cli.arguments import DONE, INCOMPLETE, Commands, add_command, add_json, add_verbs


def add_commands(commands: Commands) -> None:
    verbs = add_verbs(commands, "semantic", "Find translations and deep rewording too, with a sentence model.")
    parser = add_command(verbs, enable)
    about = "a name on Hugging Face, or a folder (default: the corpus's own, or paraphrase-multilingual-MiniLM-L12-v2)"
    parser.add_argument("--model", metavar="NAME|FOLDER", help=about)
    parser.add_argument("--no-wait", dest="wait", action="store_false", help="leave the embedding to the daily job")
    add_json(parser)
    add_command(verbs, disable)
    add_json(add_command(verbs, status))


def enable(options: argparse.Namespace) -> int:
    """Get the model and embed the corpus, after which `check` uses it.

    Stop it at any time: the next call goes on from there. Another model starts afresh.
    """
    from simlib.cli.console import progress_bars
    from simlib.semantic import activation

    with progress_bars() as progress, simlib.Corpus.open() as corpus:
        activation.enable(corpus.database, options.model, progress, wait=options.wait)
    return status(options)


def disable(options: argparse.Namespace) -> int:
    """Stop using embeddings, and remove them. The documents stay."""
    with simlib.Corpus.open() as corpus:
        corpus.disable_semantic()
    print("Embeddings are off.")
    return DONE


def status(options: argparse.Namespace) -> int:
    """Show the model, and how much of the corpus is embedded."""
    from simlib.cli.console import say, write_json
    from simlib.semantic import activation
    from simlib.text.printable import one_line

    with simlib.Corpus.open() as corpus:
        state = activation.status(corpus.database)
    if options.json:
        write_json(state)
    elif state.model:
        print(f"Embeddings are on, by {one_line(state.model)}.")
        rest = " `simlib semantic enable` or `simlib run` does the rest." if state.pending else ""
        print(f"Documents embedded: {state.embedded:,} of {state.documents:,}.{rest}")
    else:
        print("Embeddings are off. `simlib semantic enable` turns them on.")
    if state.problem:
        say(f"simlib: {state.problem}")
    return INCOMPLETE if state.problem else DONE
