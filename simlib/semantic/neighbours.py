"""Finds the nearest stored sentences, in one usearch graph a shard over the signs of their vectors.

The graphs only propose, and are a cache: a file is named for its shard's stamp, so one that differs from the database
is never searched. It is extended if documents were only added, and otherwise built again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from simlib import settings
from simlib.batching import batches
from simlib.files import write_atomically
from simlib.jit import CORES, Array
from simlib.progress import Progress
from simlib.semantic import table
from simlib.semantic.table import SHARD_BITS, TAG_BITS
from simlib.store.database import Database
from simlib.store.sqlite import SQLite

# A key is a document's tag, its place in the shard, and the number of a sentence.
SENTENCE_BITS = 64 - 1 - TAG_BITS - SHARD_BITS
LINKS, BUILDING_BREADTH, SEARCH_BREADTH = 16, 64, 96
NEAREST = 8  # for each sentence, in each shard
# The search widens where the nearest are ruled out, as a draft's own versions or one site's pages may be.
WIDENING, MAX_NEAREST = 8, 16_384
MAX_DISTANCE = 0.34  # of the signs differ, which is a cosine of about 0.5
DOCUMENTS_PER_READ = 512
_UNUSABLE = RuntimeError, ValueError, OSError  # from a file that is damaged, empty or gone


@dataclass
class Neighbours:
    database: Database
    width: int
    _graphs: dict[tuple[int, int], Any] = field(default_factory=dict)
    """By shard and stamp."""

    def refresh(self, progress: Progress) -> None:
        """Load or build each shard's current graph. Call it in the reading transaction of the searches that follow."""
        known, self._graphs = self._graphs, {}
        for state in table.read_stamps(self.database).items():
            self._graphs[state] = known[state] if state in known else self._graph(*state, progress)

    def nearest(self, vectors: Array, allowed: Callable[[Array, Array], Array]) -> Iterator[tuple[Array, Array, Array]]:
        """Yield rows of `vectors`, documents that hold a sentence near each, and the share of signs that differ."""
        signs = _signs(vectors)
        for (shard, _), graph in self._graphs.items():
            asking, count = np.arange(len(signs)), NEAREST
            while len(asking):
                # A wider search scans the shard: many equal vectors cut the graph into islands.
                found = graph.search(signs[asking], count, threads=CORES, exact=count > NEAREST)
                keys, distances = np.atleast_2d(found.keys), np.atleast_2d(found.distances)
                filled = np.arange(keys.shape[1]) < (found.counts[:, None] if len(asking) > 1 else keys.shape[1])
                rows, columns = np.nonzero(filled & (distances <= MAX_DISTANCE * self.width))
                numbers = _numbers(shard, keys[rows, columns])
                usable = allowed(asking[rows], numbers)
                is_done = np.bincount(rows, minlength=len(asking)) < count
                has_enough = np.bincount(rows[usable], minlength=len(asking)) >= NEAREST // 2
                # Reprints of a sentence are equally near, and the earliest holder may lie among or just beyond them.
                is_among_reprints = distances[:, -1] == distances[:, distances.shape[1] // 2]
                is_done |= (has_enough & ~is_among_reprints) | (count >= MAX_NEAREST)
                usable &= is_done[rows]
                yield asking[rows[usable]], numbers[usable], distances[rows, columns][usable] / self.width
                asking, count = asking[~is_done], count * WIDENING

    def _graph(self, shard: int, stamp: int, progress: Progress) -> Any:
        folder = graph_folder(self.database)
        path = folder / f"{shard}-{stamp:x}.usearch" if folder else None
        if path:
            with suppress(*_UNUSABLE):
                # Given a path, usearch closes a damaged file twice: the second time, it may be another's.
                graph = self._empty(enable_key_lookups=False)
                graph.mapped = np.memmap(path, mode="r").data
                graph.view(graph.mapped)
                return graph
        tags, older = table.read_tags(self.database, shard), list(folder.glob(f"{shard}-*")) if folder else []
        graph, held = self._extensible(shard, tags, older)
        lacking = sorted(tags.keys() - held)
        for done, part in enumerate(batches(lacking, lambda _: 1, DOCUMENTS_PER_READ)):
            found = table.read_embeddings(self.database, part)
            keys = [_first_key(number, tags[number]) + np.arange(len(each.vectors)) for number, each in found.items()]
            signs = np.concatenate([_signs(each.vectors) for each in found.values()])
            graph.add(np.concatenate(keys).astype(np.uint64), signs, threads=CORES)
            progress("Linking sentences", done * DOCUMENTS_PER_READ + len(part), len(lacking))
        if path:
            with suppress(OSError):  # Where it can't be kept, each process builds it.
                write_atomically(path, [graph.save()], is_private=True)
                _remove(each for each in older if each != path)
        return graph

    def _extensible(self, shard: int, tags: dict[int, int], older: list[Path]) -> tuple[Any, set[int]]:
        """Return an older graph that holds only what the shard still has, and its documents; else an empty one."""
        for path in older:
            with suppress(*_UNUSABLE):
                (graph := self._empty()).load(path.read_bytes())
                firsts = np.unique(np.asarray(graph.keys) >> SENTENCE_BITS) << SENTENCE_BITS
                if set(firsts.tolist()) <= {_first_key(*each) for each in tags.items()}:
                    return graph, set(_numbers(shard, firsts).tolist())
        return self._empty(), set()

    def _empty(self, **options: Any) -> Any:
        from usearch.index import Index

        breadths = {"expansion_add": BUILDING_BREADTH, "expansion_search": SEARCH_BREADTH} | options
        return Index(ndim=self.width, metric="hamming", dtype="b1", connectivity=LINKS, **breadths)


def graph_folder(database: Database) -> Path | None:
    """Return the folder for a corpus's graphs. It is beside a SQLite file, so that they are removed together."""
    if not isinstance(database, SQLite):
        corpus = f"{database.location}/{database.schema}"
        return settings.cache_folder() / "neighbours" / sha256(corpus.encode()).hexdigest()[:16]
    return None if database.location == ":memory:" else Path(f"{database.location}-neighbours")


def remove_graphs(database: Database, numbers: Sequence[int] | None = None) -> None:
    """Remove this machine's graphs that may hold these documents, or all."""
    if folder := graph_folder(database):
        shards = ["*"] if numbers is None else {str(number >> SHARD_BITS) for number in numbers}
        # With them goes whatever a killed process left half written.
        for pattern in (".*", *(f"{shard}-*" for shard in shards)):
            _remove(folder.glob(pattern))


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


def _signs(vectors: Array) -> Array:
    return np.packbits(vectors > 0, axis=1)


def _first_key(number: int, tag: int) -> int:
    return (tag << SHARD_BITS | number % (1 << SHARD_BITS)) << SENTENCE_BITS


def _numbers(shard: int, keys: Array) -> Array:
    return np.asarray((keys.astype(np.int64) >> SENTENCE_BITS) % (1 << SHARD_BITS) + (shard << SHARD_BITS))
