"""Host leases. A worker leases a host for one round, so that one delay holds for all workers."""

import secrets
import time
from contextlib import suppress

from simlib.crawl import tables
from simlib.crawl.plan import Plan
from simlib.crawl.politeness import FetchRound
from simlib.crawl.state import Host
from simlib.errors import SimlibError
from simlib.store.database import Database

LEASE_S = 180  # only waited out if a machine vanishes or hangs: a process that dies is missed at once
TIMEOUTS_PER_LEASE = 5  # three tries for robots.txt, a page, and its canonical
MAX_WAIT_S = 900  # for a host's next turn; what lies further off is left to the next run
MAX_FAILURES = 10  # pages in a row, after which a host counts as down


class Leases:
    """Takes and releases hosts for one worker. Callers hold the "crawling" lock."""

    def __init__(self, database: Database) -> None:
        self.database, self.worker = database, secrets.randbits(63)

    def close(self) -> None:
        """Stop counting as alive. This one call needs no lock."""
        with suppress(SimlibError), self.database.reading():  # If the store is gone, so is the sign of presence.
            self.database.withdraw(self.worker)

    def is_leased(self, host: Host, now: float) -> bool:
        """Return whether a live worker holds the host.

        A dead worker's lease is ended here; it may have been asking the host until a moment ago.
        """
        if host.worker is None:
            return False
        if host.worker == self.worker or (now < host.leased_until and self.database.is_present(host.worker)):
            return True
        host.worker, host.last_request = None, now
        tables.save(self.database, [host])
        return False

    def take(self, host: Host, crawl: int, plan: Plan, reserved: int, now: float) -> None:
        self.database.announce(self.worker)
        host.worker, host.crawl, host.reserved = self.worker, crawl, reserved
        host.leased_until = now + LEASE_S + TIMEOUTS_PER_LEASE * plan.timeout
        tables.save(self.database, [host])

    def release(self, number: int, round: FetchRound) -> Host | None:
        """Release a host and return its row, or None if the lease had run out.

        A pause that the site asked for holds either way.
        """
        clock, host = time.monotonic(), tables.get_host(self.database, number)
        offset, is_ours = self.database.now() - clock, host.worker == self.worker
        host.not_before = max(host.not_before, round.not_before + offset)
        if is_ours:
            host.worker, host.last_request, host.failures = None, round.last_request + offset, round.failures
        tables.save(self.database, [host])
        return host if is_ours else None

    def pause(self, number: int, round: FetchRound) -> None:
        """Note a pause at once, in case this worker dies while it stores the round."""
        clock, host = time.monotonic(), tables.get_host(self.database, number)
        host.not_before = max(host.not_before, round.paused_until + self.database.now() - clock)
        tables.save(self.database, [host])


def reason_to_give_up(host: Host, plan: Plan, now: float) -> str | None:
    """Return why the host is left to the next run, if it asks for too long a pause."""
    if host.not_before - now > max(MAX_WAIT_S, plan.delay):
        return f"the site asks for a pause of {(host.not_before - now) / 60:,.0f} minutes"
    return None
