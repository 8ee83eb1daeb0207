"""Find translations and deep rewording too, with a sentence model."""

from simlib.cli.command import Context, Parser


def add_arguments(group: Parser) -> None:
    parser = group.add_verb(enable)
    about = "a name on Hugging Face, or a folder (default: the corpus's own, or paraphrase-multilingual-MiniLM-L12-v2)"
    parser.add_argument("--model", metavar="NAME|FOLDER", help=about)
    parser.add_switch("--no-wait", "leave the embedding to the daily job")
    parser.add_json()
    group.add_verb(disable)
    group.add_verb(status).add_json()


def enable(context: Context) -> None:
    """Get the model and embed the corpus, after which `check` uses it.

    Stop it at any time: the next call goes on from there. Another model starts afresh.
    """
    from simlib.semantic import activation

    activation.enable(context.corpus.database, context.model, context.progress, wait=not context.no_wait)
    status(context)


def disable(context: Context) -> None:
    """Stop using embeddings, and remove them. The documents stay."""
    context.corpus.disable_semantic()
    context.print("Embeddings are off.")


def status(context: Context) -> None:
    """Show the model, and how much of the corpus is embedded."""
    from simlib.semantic import activation

    state = activation.status(context.corpus.database)
    if state.model:
        rest = " `simlib semantic enable` or `simlib run` does the rest." if state.pending else ""
        embedded = f"Documents embedded: {state.embedded:,} of {state.documents:,}.{rest}"
        context.show(state, f"Embeddings are on, by {state.model}.", embedded)
    else:
        context.show(state, "Embeddings are off. `simlib semantic enable` turns them on.")
    if state.problem:
        context.warn(f"simlib: {state.problem}")
