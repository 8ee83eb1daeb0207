"""Real processes on one store: killed, resumed, side by side, and in batches."""

import json
import os
import subprocess
import sys
import threading
import time

import pytest

from simlib import Corpus, SimlibError
from simlib.crawl.crawl import crawl_batches, create_batches, get_results, join_crawls
from tests.crawl.crawls import article, asked, crawl, gaps, listing, paper, request, stored, twice
from tests.sites import Site

PATIENCE_S = 120  # kernels may have to be compiled; a lease that was waited out would take longer still


@pytest.fixture
def worker(url):
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "simlib", "crawl", "--json", *map(str, arguments)]
        started.append(subprocess.Popen(command, env=os.environ | {"SIMLIB_DATABASE_URL": url}, stdout=subprocess.PIPE))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


class Gate:
    """A route that keeps its first request waiting until it is opened."""

    def __init__(self, body):
        self.body, self.reached, self.opened = body, threading.Event(), threading.Event()

    def __call__(self, _):
        if not self.reached.is_set():
            self.reached.set()
            self.opened.wait(PATIENCE_S)
        return self.body


def test_a_killed_crawl_resumes_at_once_and_loses_no_page(corpus, site, worker):
    gate = Gate(article("/a/19"))
    site.routes |= paper(30) | {"/a/19": gate}
    victim = worker(site.url, "--delay", 0)
    assert gate.reached.wait(PATIENCE_S)
    victim.kill()  # and not reaped, so that its process id still exists
    gate.opened.set()
    committed, began = stored(corpus, site), time.monotonic()
    done = crawl(corpus, site)
    assert time.monotonic() - began < PATIENCE_S
    assert stored(corpus, site) == sorted(paper(30).keys() - {"/"}) and (done.fetched, done.stored) == (31, 30)
    assert len(committed) >= 17 and not {"/", *committed} & set(twice(site))


def test_three_workers_finish_when_one_is_killed(corpus, site, worker):
    gates = [Gate(article("/a/9")), Gate(article("/a/3")), Gate(article("/a/3"))]
    with Site(paper(6) | {"/a/3": gates[1]}) as second, Site(paper(6) | {"/a/3": gates[2]}) as third:
        site.routes |= paper(24) | {"/a/9": gates[0]}
        victim = worker(site.url, "--delay", 0.02)
        assert gates[0].reached.wait(PATIENCE_S)
        # Each survivor has a site of its own too, whose gate shows that it is at work.
        batches = create_batches(corpus.database, [request(each, delay=0.02) for each in (site, second, third)])
        survivors = [worker("--batch", batches[0], "--batch", batch) for batch in batches[1:]]
        assert all(gate.reached.wait(PATIENCE_S) for gate in gates)
        assert site.paths[-1] == "/a/9"
        victim.kill()
        for gate in gates:
            gate.opened.set()
        results = [json.loads(each.communicate(timeout=PATIENCE_S)[0].splitlines()[0]) for each in survivors]
    assert [each.returncode for each in survivors] == [0, 0]
    assert results[0] == results[1] and results[0]["stored"] == 24 and corpus.status().documents == 36
    assert set(twice(site)) <= {"/a/8", "/a/9"} and not twice(second) and not twice(third)
    assert min(gaps(site)) >= 0.02


def in_threads(url, *works):
    def run(work):
        with Corpus.open(url) as own:
            results.append(work(own.database))

    results, threads = [], [threading.Thread(target=run, args=[work]) for work in works]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(PATIENCE_S)
    assert len(results) == len(works)
    return results


def test_peers_and_batches_at_once_keep_the_delay_and_the_limit_of_pages(corpus, url, site):
    site.routes |= paper(30)
    [batch] = create_batches(corpus.database, [request(site, delay=0.01, max_pages=20)])
    assert site.paths == [] and get_results(corpus.database, [batch]) == []
    in_threads(url, join_crawls, join_crawls, lambda database: crawl_batches(database, batch))
    assert len(asked(site)) == 20 and not twice(site) and min(gaps(site)) >= 0.01
    assert crawl_batches(corpus.database, batch) == 0
    assert get_results(corpus.database, [batch])[0].stored == 19


def test_a_batch_is_one_host_and_the_last_takes_what_the_others_found(corpus, site):
    with Site({"/": listing(f"{site.url}/unlinked"), "/b": article(2)}) as other:
        site.routes |= {"/": listing(f"{other.url}/b"), "/unlinked": article(1)}
        wanted = request(site)
        wanted.plan.urls.append(f"{other.url}/")
        batches = create_batches(corpus.database, [wanted])
        crawl_batches(corpus.database, batches[0])
        assert bool(site.paths) != bool(other.paths) and get_results(corpus.database, batches) == []
        crawl_batches(corpus.database, batches[1])
    assert [done.stored for done in get_results(corpus.database, batches)] == [2]


def test_a_hung_workers_lease_runs_out_and_its_late_round_counts_for_nothing(corpus, url, site, monkeypatch):
    monkeypatch.setattr("simlib.crawl.leases.LEASE_S", 0.2)
    monkeypatch.setattr("simlib.crawl.leases.TIMEOUTS_PER_LEASE", 0)
    gate = Gate(article("/a/0"))
    site.routes |= paper(2) | {"/a/0": gate}
    create_batches(corpus.database, [request(site)])

    def relieve(database):
        gate.reached.wait(PATIENCE_S)
        monkeypatch.setattr("simlib.crawl.leases.LEASE_S", PATIENCE_S)
        done = join_crawls(database)
        gate.opened.set()
        return done

    first, second = in_threads(url, join_crawls, relieve)
    assert first == second and first[0].fetched == 3 and stored(corpus, site) == ["/a/0", "/a/1"]


@pytest.mark.parametrize("batch", ["", "7", "-".join(["0" * 16] * 3)])
def test_a_batch_that_was_not_handed_out_is_refused(local, batch):
    with pytest.raises(SimlibError, match="batch"):
        crawl_batches(local.database, batch)
