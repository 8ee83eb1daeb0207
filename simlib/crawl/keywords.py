"""The fields of `Plan` as keyword arguments of `Corpus.crawl`. A test holds the two together."""

from typing import TypedDict


class PlanKeywords(TypedDict, total=False):
    collection: str | None
    strategy: str
    max_pages: int
    max_depth: int
    max_time: float
    max_barren: int
    delay: float
    timeout: float
    include: list[str]
    exclude: list[str]
    subdomains: bool
    records: bool
    allow_private: bool
