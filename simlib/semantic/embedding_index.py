"""The index of embeddings, whose pending work a check, `enable` and the daily job all share."""

from simlib.document import DocumentVersion
from simlib.errors import SimlibError
from simlib.language.folding import unpack_folding
from simlib.progress import Progress
from simlib.semantic import table
from simlib.semantic.embedding import embed_texts
from simlib.semantic.model import Model, load_model
from simlib.semantic.neighbours import Neighbours
from simlib.semantic.sentences import VERSION
from simlib.semantic.table import INDEX, Scheme
from simlib.store.database import Database
from simlib.store.index import Index

BATCH_BYTES = 1 << 17  # about ten seconds on one core, which is what a kill loses


class EmbeddingIndex(Index):
    """Embeds stored documents. Opening it never rebuilds it: that takes hours, so only `enable` does it."""

    def __init__(self, database: Database, scheme: Scheme, *, download: bool = False) -> None:
        self.model = load_scheme_model(scheme, download=download)
        self.neighbours = Neighbours(database, self.model.config.hidden_size)
        super().__init__(database, INDEX, str(scheme), 0, BATCH_BYTES, is_essential=True)

    def adopt_scheme(self) -> None:
        with self.database.reading():
            self.confirm_scheme()
            self.folding = unpack_folding(bytes(self.database.run("index_scheme", name=INDEX)[0][1]))

    def take(self, batch: list[tuple[DocumentVersion, bytes]]) -> None:
        numbers = [stored.number for stored, _ in batch]
        found = dict(zip(numbers, embed_texts(self.model, [text for _, text in batch], self.folding), strict=True))
        with self.database.writing():
            self.confirm_scheme()
            table.add(self.database, {number: found[number] for number in self.finish(numbers)})

    def merge(self, progress: Progress) -> None:
        """Do nothing, since this index has no segments."""

    def link(self, progress: Progress) -> None:
        """Bring this machine's graphs up to date now, so that the next check need not."""
        with self.database.reading():
            self.confirm_scheme()
            self.neighbours.refresh(progress)


def load_scheme_model(scheme: Scheme, *, download: bool = False) -> Model:
    """Return the scheme's model. Raise SimlibError if it or simlib has changed since the corpus was embedded."""
    model = load_model(scheme.model, download=download, chosen_by="`simlib semantic enable --model`")
    if (model.digest, VERSION) != (scheme.digest, scheme.version):
        changed = "simlib" if model.digest == scheme.digest else f"the model {scheme.model}"
        raise SimlibError(f"{changed} has changed since the corpus was embedded; `simlib semantic enable` does it anew")
    return model
