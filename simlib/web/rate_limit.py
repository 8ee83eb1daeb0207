"""Limits how often one address may do something."""

import time
from dataclasses import dataclass, field
from math import ceil

MAX_ADDRESSES = 100_000  # remembered; the one that was quiet longest is forgotten first


@dataclass
class TokenBucket:
    """A bucket for each address, which holds `burst` tries and refills at `per_second`."""

    per_second: float
    burst: float
    _buckets: dict[str, tuple[float, float]] = field(default_factory=dict)

    def wait(self, address: str) -> int:
        """Return the seconds until an address may try again, or 0."""
        return max(ceil((1 - self._left(address)) / self.per_second), 0)

    def spend(self, address: str) -> None:
        left = self._left(address)
        self._buckets.pop(address, None)
        self._buckets[address] = left - 1, time.monotonic()
        if len(self._buckets) > MAX_ADDRESSES:
            del self._buckets[next(iter(self._buckets))]

    def _left(self, address: str) -> float:
        left, since = self._buckets.get(address, (self.burst, 0))
        return min(left + (time.monotonic() - since) * self.per_second, self.burst)
