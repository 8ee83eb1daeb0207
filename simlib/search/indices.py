"""Manages one corpus's indices in the engine.

Their names hold the corpus's identity, so corpora that share an engine never meet. Readers use the aliases `PREFIX-
IDENTITY-documents` and `-passages`, which a rebuild moves from one generation to the next in one step.
"""

import re
import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from simlib.errors import SimlibError
from simlib.jit import Array
from simlib.search.analysis import build_analysis
from simlib.search.client import PROBE_S, RefusedError, SearchClient
from simlib.search.mappings import FIELDS, Kind

DEFAULT_PREFIX = "simlib"
MARK = "mark"  # The id of an empty row whose version is the latest batch that a generation has taken.
HISTORY_WAIT_S = 90  # The engine releases the history that it keeps for replicas every 30 seconds.
MERGE_S = 3600
_SETTINGS = {
    "number_of_shards": 1,
    "auto_expand_replicas": "0-1",
    "gc_deletes": "1d",  # for which a deleted row's version goes on refusing late writes
}


class GenerationState(NamedTuple):
    """What the engine has of a generation."""

    mark: int | None
    """None unless both its indices are there."""
    is_live: bool
    indices: list[str]


@dataclass(frozen=True)
class Indices:
    server: SearchClient
    identity: str

    def __post_init__(self) -> None:
        if self.server.path and not re.fullmatch(r"/[a-z0-9][a-z0-9_-]{0,99}", self.server.path):
            raise SimlibError("the path of Elasticsearch's URL is a prefix for the indices: a-z, 0-9, - and _ only")

    @property
    def stem(self) -> str:
        """Return the start of the names of all this corpus's indices."""
        return f"{self.server.path[1:] or DEFAULT_PREFIX}-{self.identity}"

    def alias(self, kind: Kind) -> str:
        return f"{self.stem}-{kind}"

    def inlet(self, kind: Kind, generation: int) -> str:
        """Return the alias that writes require. Without one, a late write to a dropped index would make it anew."""
        return f"{self._index(kind, generation)}-in"

    def _index(self, kind: Kind, generation: int) -> str:
        return f"{self.stem}-{kind}-{generation}"

    def held(self) -> dict[int, GenerationState]:
        """Return what the engine has of each generation."""
        listed = self.server.call("GET", f"/{self.stem}-*/_alias", timeout=PROBE_S)
        names, held = defaultdict(list), {}
        for name in listed:
            if own := re.fullmatch(rf"{self.stem}-(?:documents|passages)-(\d+)(-in)?", name):
                names[int(own[1])].append(name)
        for generation, indices in names.items():
            aliases = {alias for name in indices for alias in listed[name]["aliases"]}
            is_whole = aliases >= {self.inlet(kind, generation) for kind in FIELDS}
            is_live = aliases >= set(map(self.alias, FIELDS))
            held[generation] = GenerationState(self._mark(generation) if is_whole else None, is_live, indices)
        return held

    def _mark(self, generation: int) -> int:
        index = self._index("documents", generation)
        try:
            return int((self.server.call("GET", f"/{index}/_doc/{MARK}", tolerated=[404]) or {}).get("_version", 0))
        except RefusedError:  # While another publisher drops the index, the engine may answer 503 and not 404.
            if self.server.call("GET", f"/{index}/_alias", tolerated=[404]):
                raise
            return 0

    def create(self, generation: int, folding: Array) -> None:
        settings = _SETTINGS | {"analysis": build_analysis(folding)}
        for kind, fields in FIELDS.items():
            mappings, aliases = {"dynamic": "strict", "properties": fields}, self.inlet(kind, generation)
            body = {"settings": settings, "mappings": mappings, "aliases": {aliases: {}}}
            self.server.call("PUT", f"/{self._index(kind, generation)}", body)

    def refresh(self, generation: int) -> None:
        """Make what was written visible to searches."""
        names = ",".join(self._index(kind, generation) for kind in FIELDS)
        self.server.call("POST", f"/{names}/_refresh?ignore_unavailable=true")

    def expunge_deleted(self, generation: int) -> None:
        """Rewrite the engine's files that still hold deleted or replaced rows, without those rows."""
        names = ",".join(self._index(kind, generation) for kind in FIELDS)
        self._await_history_release(names)
        # By default, a segment is rewritten only if a tenth of it is deleted.
        self.server.call("PUT", f"/{names}/_settings", {"index.merge.policy.expunge_deletes_allowed": 0})
        # A merge keeps what is newer than the last commit, and a search's view keeps the old files open.
        for step in ("_flush?force=true", "_refresh", "_forcemerge?only_expunge_deletes=true", "_refresh", "_flush"):
            self.server.call("POST", f"/{names}/{step}", timeout=MERGE_S)

    def _await_history_release(self, names: str) -> None:
        """Wait until no retention lease covers the deletions made so far, since a merge keeps what a lease covers."""

        def shards() -> dict[str, Any]:
            stats = self.server.call("GET", f"/{names}/_stats/indexing?level=shards")["indices"]
            copies = ((name, each) for name in stats for shard in stats[name]["shards"].values() for each in shard)
            return {name: each for name, each in copies if each["routing"]["primary"]}

        deleting = {name: each for name, each in shards().items() if each["indexing"]["delete_total"]}
        latest = {name: each["seq_no"]["max_seq_no"] for name, each in deleting.items()}
        for _ in range(HISTORY_WAIT_S):
            leases = ((name, lease) for name, each in shards().items() for lease in each["retention_leases"]["leases"])
            if all(lease["retaining_seq_no"] > latest.get(name, -1) for name, lease in leases):
                return
            time.sleep(1)

    def make_live(self, generation: int, dropped: Collection[str]) -> None:
        """Point the aliases at it and drop other indices, all at once; or do nothing, if someone else got there."""
        self.refresh(generation)
        rows = {"exists": {"field": "report"}}  # all but the mark
        actions: list[dict[str, Any]] = [{"remove_index": {"index": name}} for name in dropped]
        for kind in FIELDS:
            actions.append({"add": {"index": self._index(kind, generation), "alias": self.alias(kind), "filter": rows}})
        self.server.call("POST", "/_aliases", {"actions": actions}, tolerated=[404])

    def drop(self, generation: int) -> None:
        for kind in FIELDS:
            self.server.call("DELETE", f"/{self._index(kind, generation)}", tolerated=[404])
