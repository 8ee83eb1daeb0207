import random
import re
import socket

import pytest

from simlib import Corpus
from simlib.language.lexicon import english_counts
from simlib.report.html import render
from simlib.search import indices
from simlib.search.search import search
from tests.samples import EN, han, ids, prose
from tests.search.engines import proxy

# The commonest words, of which the search for rewording makes no probes.
ORIGINAL, CHINESE = random.Random(0).sample(english_counts().decode("utf-8-sig").split()[:120:2], 60), han("original")
# No run that is left is long enough for any fingerprint.
EDITED = " ".join("changed" if at % 4 == 3 else word for at, word in enumerate(ORIGINAL))
EDITED_CHINESE = "".join("改" if at % 5 == 4 else character for at, character in enumerate(CHINESE))
ROWS = [
    *(
        {"id": n, "text": " ".join(ORIGINAL), "url": f"https://{n}.mirror.example/", "published": "2022-01-01"}
        for n in range(4)
    ),
    {"id": "origin", "text": f"{prose(1, 300)} {' '.join(ORIGINAL)}", "published": "2020-01-01"},
    {"id": "chinese", "text": CHINESE},
    {"id": "long", "text": f"{prose('long', 1000)}. " * 200 + EN},
]


def use(report):
    return next((method for method in report.methods if method.name == "search-engine"), None)


@pytest.fixture(scope="module")
def stocked(tmp_path_factory, shared_engine):
    with Corpus.open(f"sqlite:///{tmp_path_factory.mktemp('check')}/corpus.db", shared_engine.url) as corpus:
        corpus.ingest(ROWS)
        yield corpus


@pytest.mark.parametrize("draft", [EDITED, EDITED_CHINESE])
def test_the_engine_finds_a_copy_that_has_no_fingerprint_left(stocked, draft):
    without, report = stocked.check(draft, search_engine=False), stocked.check(draft)
    assert (without.score, use(without)) == (0, None)
    assert report.score > 0.9 and use(report).status == "used"


@pytest.mark.parametrize("narrowing", [{"before": "2021-01-01"}, {"exclude_sites": ["mirror.example"]}])
def test_sources_that_are_ruled_out_neither_count_nor_crowd_out_the_others(stocked, narrowing):
    assert ids(stocked.check(EDITED, **narrowing)) == ["origin"]


def test_a_document_is_not_its_own_source_and_left_out_text_is_not_sent(stocked, shared_engine):
    assert stocked.check({"id": "chinese", "text": EDITED_CHINESE}).sources == []
    sent = []
    with proxy(shared_engine, lambda request: sent.append(request.body)) as url:
        Corpus(stocked.database, url).check(f'{prose(7, 12)}. "{EDITED}"', exclude=["quotations"])
    assert prose(7, 12).encode() in b"".join(sent) and " ".join(ORIGINAL[20:23]).encode() not in b"".join(sent)


def test_a_very_long_source_and_a_very_long_sentence_fail_nothing(stocked):
    report = stocked.check(f"{EN.replace('twice', 'once').replace('spoil', 'ruin')} {prose(8, 1500)} {'😀' * 3000} end")
    assert (ids(report), use(report).status) == (["long"], "used")


def test_with_the_engine_down_the_check_is_complete_and_says_so(stocked, down):
    report = Corpus(stocked.database, down).check(EN)
    assert (report.status, report.score, use(report).status) == ("checked", 1, "failed")
    assert "Connection refused" in use(report).reason
    assert "not used (can&#39;t reach Elasticsearch" in render([report]) and "s3cret" not in render([report, report])


def test_an_engine_that_hangs_or_fails_halfway_is_given_up(stocked, shared_engine, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as patch:
        patch.setattr(indices, "PROBE_S", 0.05)
        report = Corpus(stocked.database, f"http://127.0.0.1:{silent.getsockname()[1]}").check(EN)
    assert (report.score, "timed out" in use(report).reason) == (1, True)

    calls = []
    with proxy(shared_engine, lambda request: "_msearch" in request.path and (calls.append(1) or (500, {}))) as url:
        report = Corpus(stocked.database, url).check(f"{EN} {'. '.join(prose(n, 10) for n in range(100, 400))}")
    assert (ids(report), use(report).status, len(calls)) == (["long"], "failed", 1)


def test_every_search_asks_to_fail_rather_than_be_cut_short(stocked, shared_engine):
    """No time-out is short enough to be reached for certain, so this sees only that the engine takes the request."""
    sent = []
    with proxy(shared_engine, lambda request: sent.append(request.path.encode() + request.body)) as url:
        assert use(Corpus(stocked.database, url).check(EDITED)).status == "used"
        assert search(stocked.database, url, "baker").total == 1
    assert [b"allow_partial_search_results" in each for each in sent if re.search(b"/_m?search", each)] == [True, True]


def test_a_long_backlog_is_reported_and_a_flag_turns_the_engine_off(simlib, saved, engine, monkeypatch):
    monkeypatch.setenv("SIMLIB_ELASTICSEARCH_URL", engine.url)
    monkeypatch.setattr("simlib.search.method.MAX_CATCH_UP", 1)
    simlib("ingest", saved("rows.jsonl", ROWS[:2]))
    drafts = saved("a.txt", EDITED), saved("b.txt", EN)
    methods = simlib("check", drafts[0], "--no-search-engine", "--json").rows[0]["methods"]
    assert [(method["name"], method["covered"]) for method in methods] == [("fingerprints", 2), ("rewording", 2)]
    assert engine.indices() == []
    for outcome in (simlib("check", drafts[0]), simlib("check", *drafts)):
        assert (outcome.status, "only partly used (2 stored documents wait" in outcome.out) == (0, True)
