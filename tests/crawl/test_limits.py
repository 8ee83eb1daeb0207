"""Orders and limits: which pages come first, and where a crawl stops."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlib.crawl.orders.pagerank import DAMPING, compute_pagerank
from simlib.crawl.plan import STRATEGIES
from tests.crawl.crawls import article, asked, crawl, listing, paper, sitemap, stored, twice
from tests.samples import prose
from tests.sites import page


def number_in(request):
    return int(request.path.rpartition("=")[2])


@pytest.mark.parametrize("notice", ["", "No events in month {}.", f"{prose(0, 150)} in month {{}}."], ids=len)
def test_a_calendar_ends_soon_and_every_article_is_found(local, site, notice):
    site.routes |= paper(5) | {"/": listing("/events?month=1", *paper(5))}
    site.routes["/events"] = lambda r: page(notice.format(number_in(r)), ["/", f"/events?month={number_in(r) + 1}"])
    done = crawl(local, site)
    assert stored(local, site)[:5] == [f"/a/{n}" for n in range(5)]
    assert done.stopped_by == ["trap"] and done.fetched <= 25
    assert crawl(local, site).fetched == done.fetched


def test_a_calendar_with_days_and_a_growing_path_both_end(corpus, site):
    class Endless(dict):
        def get(self, path, default=None):
            return listing("deeper/") if path.startswith("/wiki/") else super().get(path, default)

    def month(request):
        at = number_in(request)
        return listing(
            f"/events?month={at + 1}", f"/events?month={at - 1}", *(f"/day?n={at * 9 + n}" for n in range(9))
        )

    def day(request):
        return page(f"Nothing is planned for day {number_in(request)}.", [f"/day?n={number_in(request) + 1}"])

    site.routes = Endless({"/": listing("/events?month=0", "/wiki/"), "/events": month, "/day": day})
    done = crawl(corpus, site)
    assert done.stopped_by == ["trap"] and done.fetched < 300


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_long_paginated_list_is_followed_to_its_end(local, site, strategy):
    """Even though the sitemap has given away the articles of its first pages."""
    site.routes |= paper(16) | {"/": listing("/list?page=0")}
    site.routes["/list"] = lambda r: listing(f"/list?page={min(number_in(r) + 1, 15)}", f"/a/{number_in(r)}")
    site.routes["/sitemap.xml"] = sitemap(site, {f"/a/{n}": "2020-01-01" for n in range(10)})
    done = crawl(local, site, strategy=strategy, max_barren=2)
    assert (done.stored, done.stopped_by, twice(site)) == (16, [], [])


@pytest.mark.parametrize(("strategy", "order"), [("bfs", "abcdef"), ("dfs", "acfdbe")])
def test_breadth_and_depth_first_are_exact_on_a_tree(corpus, site, strategy, order):
    tree = {"": "ab", "a": "cd", "b": "e", "c": "f", "d": "", "e": "", "f": ""}
    site.routes |= {f"/{name}": listing(*(f"/{child}" for child in below)) for name, below in tree.items()}
    crawl(corpus, site, strategy=strategy)
    assert "".join(asked(site)).replace("/", "") == order


@pytest.mark.parametrize("strategy", ["pagerank", "opic"])
def test_the_page_that_others_point_to_comes_early(corpus, site, strategy):
    site.routes |= {f"/{n}": listing("/hub") for n in range(20)}
    site.routes |= {"/": listing(*site.routes), "/hub": article(1)}
    assert crawl(corpus, site, strategy=strategy, max_pages=4).stored == 1


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), unique=True))
def test_ranks_are_those_of_the_plain_equations(links):
    steps = np.zeros((6, 6))
    for source, target in links:
        steps[target, source] = 1
    steps[:, ~steps.any(0)] = 1
    exact = np.linalg.solve(np.eye(6) - DAMPING * steps / steps.sum(0), np.full(6, 1 - DAMPING))
    assert compute_pagerank(*np.array(links, np.int64).reshape(-1, 2).T, 6) == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_limit_of_depth_counts_the_shortest_way_in_any_order(local, site, strategy, seed):
    chance, paths = random.Random(seed), ["/", *(f"/{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")]
    links = {path: chance.sample(paths, 3) for path in paths}
    site.routes |= {path: listing(*targets) for path, targets in links.items()}
    near = {"/"}
    for _ in range(3):
        near |= {target for path in near for target in links[path]}
    assert crawl(local, site, strategy=strategy, max_depth=3).stopped_by == ["depth"]
    assert sorted(asked(site)) == sorted(near)


def test_the_limit_of_pages_is_exact_and_later_runs_go_on(corpus, site):
    site.routes |= paper(9)
    done = crawl(corpus, site, max_pages=5)
    assert (len(asked(site)), done.fetched, done.stored, done.waiting, done.stopped_by) == (5, 5, 4, 5, ["pages"])
    for strategy in ("bfs", "pagerank", "dfs"):
        crawl(corpus, site, max_pages=5, strategy=strategy)
    assert len(stored(corpus, site)) == 9


def test_the_limit_of_time_stops_a_crawl(local, site):
    site.routes |= {"/": listing(*(f"/{n}" for n in range(100)))}
    done = crawl(local, site, delay=0.05, max_time=0.7)
    assert done.stopped_by == ["time"] and done.waiting > 80


def test_a_focus_puts_its_topic_first(local, site, tmp_path):
    trade = "market price trade bank profit company shares investors export tariff revenue retail"
    birds = "sparrow nest feather wing migration beak forest eggs song flock heron marsh"

    def on(words, seed):
        chance = random.Random(seed)
        return ". ".join(f"The {' and the '.join(chance.sample(words.split(), 5))}" for _ in range(12))

    (examples := tmp_path / "examples").mkdir()
    for number in range(6):
        (examples / f"{number}.txt").write_text(on(trade, number))
    names = {f"/{a}/{b}": words for words in (birds, trade) for a, b in zip(*[iter(words.split())] * 2, strict=True)}
    site.routes |= {path: page(on(words, path)) for path, words in names.items()} | {"/": listing(*names)}
    crawl(local, site, focus=examples, max_pages=6)
    assert {names[path] for path in stored(local, site)} == {trade}
