"""Builds and validates a crawl's request, from the user's arguments or from a saved source."""

import math
import os
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple, Unpack

import msgspec
from msgspec.structs import replace

from simlib.crawl import source_table
from simlib.crawl.keywords import PlanKeywords
from simlib.crawl.plan import STRATEGIES, Plan
from simlib.document import Problem
from simlib.errors import SimlibError
from simlib.fetching.urls import normalise
from simlib.store.database import Database
from simlib.store.keys import hash_key

_MINIMA = {"max_pages": 1, "max_depth": 0, "max_barren": 1, "delay": 0, "max_time": 0.001, "timeout": 0.001}


class Request(NamedTuple):
    plan: Plan
    examples: Sequence[str] = ()
    """Of its focus."""
    source: str | None = None

    @property
    def crawl(self) -> int:
        """Return the crawl's number.

        Requests that would find and file the same pages share a frontier, whatever their limits and order.
        """
        plan = self.plan
        return hash_key(sorted(plan.urls), plan.collection, plan.subdomains, plan.records, *self.examples)


def build_request(
    urls: str | Sequence[str],
    focus: str | os.PathLike[str] | None = None,
    on_problem: Callable[[Problem], None] = lambda problem: warnings.warn(str(problem), stacklevel=2),
    **settings: Unpack[PlanKeywords],
) -> Request:
    """Return a validated request. `settings` are the fields of `Plan`. `focus` is a path of example documents, or the
    name of a built-in one.

    `on_problem` is told of the files there that are left out.
    """
    plan = validate_plan(Plan(urls=[urls] if isinstance(urls, str) else list(urls), **settings))
    if focus is None:
        return Request(plan)
    from simlib.crawl.focus_examples import read_examples

    return Request(plan, read_examples(focus, on_problem))


def load_requests(
    database: Database, names: Sequence[str] | None = None, **settings: Unpack[PlanKeywords]
) -> list[Request]:
    """Return the requests of the sources with these names, or of all sites. `settings` overrule the saved ones."""
    if names is None:
        names = [source.name for source in source_table.list_sources(database) if source.plan]
    requests = []
    for name in dict.fromkeys(names):
        source, examples = source_table.get_source(database, name)
        if not source.plan:
            raise SimlibError(f"the source {name!r} is a folder, which the daily run reads; only sites are crawled")
        requests.append(Request(validate_plan(replace(source.plan, **settings)), examples, name))
    return requests


def validate_plan(plan: Plan) -> Plan:
    """Return the plan with its URLs normalised. Raises SimlibError if a setting is wrong."""
    for name, least in _MINIMA.items():
        value = getattr(plan, name)
        if not isinstance(value, int | float) or not math.isfinite(value) or value < least:
            raise SimlibError(f"--{name.replace('_', '-')} must be a number, and at least {least:g}; got {value!r}")
    try:
        plan = msgspec.json.decode(msgspec.json.encode(plan), type=Plan)
    except (msgspec.ValidationError, TypeError, UnicodeError) as error:
        raise SimlibError(f"a setting of the crawl is wrong: {error}") from error
    if not plan.urls:
        raise SimlibError("name a URL to start from")
    if plan.strategy not in STRATEGIES:
        raise SimlibError(f"there is no strategy {plan.strategy!r}; choose among {', '.join(STRATEGIES)}")
    return replace(plan, urls=list(dict.fromkeys(map(_parse_start_url, plan.urls))))


def _parse_start_url(given: str) -> str:
    if url := normalise(given.strip()):
        return url
    raise SimlibError(f"{given!r} is not a web address; write it in full, as in https://example.org/")
