"""The order of a focused crawl: the link that promises most for the topic."""

from collections.abc import Sequence

from simlib.crawl import focus
from simlib.crawl.orders.order import Order, Shares
from simlib.crawl.visits import Visit
from simlib.model.frontier import KnownUrl


class Focused(Order):
    def __init__(self, judge: focus.Focus) -> None:
        self._judge = judge

    def round_size(self, fetched: int) -> int:
        return min(super().round_size(fetched), focus.ROUND)

    def shares(self, visits: Sequence[Visit]) -> list[Shares]:
        seen = [
            focus.Seen(visit.page.url, visit.title, visit.text, [focus.Outlink(*link[:3]) for link in visit.links])
            for visit in visits
        ]
        return [Shares(judged.gains.tolist(), judged.on_topic) for judged in self._judge.judge(seen)] if seen else []

    def priority(self, page: KnownUrl) -> float:
        return float(focus.priority(page.score, page.linkers))
