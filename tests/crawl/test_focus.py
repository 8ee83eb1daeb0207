import json
import pickle
import random
from urllib.parse import quote

import numpy as np
import pytest

from simlib.crawl import lsa
from simlib.crawl.focus import MAX_OFF_TOPIC_HOPS, FetchedPage, Outlink
from simlib.crawl.focus_examples import build_focus, read_examples
from simlib.crawl.focus_learning import MAX_PAGES
from simlib.crawl.orders.focused import PRIOR_HUB_PAGES, UNREAD, Focused, score_hubs
from simlib.crawl.state import FrontierUrl
from simlib.errors import SimlibError
from tests.crawl.crawls import asked, crawl, listing
from tests.sites import page

# Per language: what joins the words, words of trade, and words of two other subjects.
LANGUAGES = {
    "en": (
        " and the ",
        "market price trade bank profit company shares investors exports tariffs revenue retail",
        "sparrow nest feather wing migration beak forest eggs song flock heron marsh",
        "planet comet orbit telescope galaxy star moon eclipse asteroid rocket crater nebula",
    ),
    "zh": (
        "和",
        "市场 价格 贸易 银行 利润 公司 股票 投资 出口 关税 收入 零售",
        "麻雀 鸟巢 羽毛 翅膀 迁徙 鸟类 森林 孵化 鸣叫 燕子 白鹭 沼泽",
        "行星 彗星 轨道 望远镜 银河 恒星 月球 日食 陨石 火箭 宇宙 星云",
    ),
}
TRADE, BIRDS, SKY = 1, 2, 3
both_languages = pytest.mark.parametrize("language", LANGUAGES)


def about(subject, seed, language="en"):
    chance, joiner, words = random.Random(seed), LANGUAGES[language][0], LANGUAGES[language][subject].split()
    return ". ".join(joiner.join(chance.sample(words, 4)) for _ in range(20))


def seen(text, *links):
    return FetchedPage("https://example.org/page", "", text, links)


def link(path="1", anchor="", context=""):
    return Outlink(f"https://example.org/{quote(path)}", anchor, context)


def trade_focus(language="en", count=5):
    return build_focus([about(TRADE, f"example {number}", language) for number in range(count)])


@both_languages
@pytest.mark.parametrize("count", [1, 1000, "commerce"])
def test_pages_on_the_topic_are_told_from_others(language, count):
    focus = build_focus(read_examples(count)) if count == "commerce" else trade_focus(language, count)
    for seed in range(15):
        trade, *others = (focus.judge([seen(about(subject, seed, language))])[0] for subject in (TRADE, BIRDS, SKY))
        assert trade.on_topic and all(other.relevance < trade.relevance for other in others)
        assert seed < 4 or not any(other.on_topic for other in others)  # At first, pages have the benefit of the doubt.


@both_languages
@pytest.mark.parametrize("part", ["path", "anchor", "context"])
def test_a_link_gains_by_each_of_its_parts(language, part):
    joiner = "-" if part == "path" else " "
    trade, birds = (joiner.join(LANGUAGES[language][subject].split()[:2]) for subject in (TRADE, BIRDS))
    [judged] = trade_focus(language).judge(
        [seen(about(SKY, 0, language), link(**{part: trade}), link(**{part: birds}))]
    )
    near, far = judged.gains if part == "context" else judged.anchors
    assert near > max(far, 0)


@pytest.mark.parametrize("seed", range(3))
def test_a_hub_is_the_mean_merit_of_itself_and_its_targets(seed):
    chance = np.random.default_rng(seed)
    links, merits, are_read = chance.random((9, 9)) < 0.4, chance.normal(size=9), chance.random(9) < 0.5
    weights = (links + np.eye(9)) * np.where(are_read, 1, UNREAD)
    assert np.allclose(
        score_hubs(*links.nonzero(), merits, are_read), weights @ merits / (weights.sum(1) + PRIOR_HUB_PAGES)
    )


def test_several_good_links_beat_one_and_many_poor_ones_do_not():
    pages = [
        FrontierUrl(0, 0, 0, "", 0, 0, hubs=hubs, linkers=linkers) for hubs, linkers in [(3, 3), (1, 1), (20, 100)]
    ]
    several, one, many = map(Focused(trade_focus()).priority, pages)
    assert several > one > many


@pytest.mark.parametrize("parity", [0, 1])
def test_a_list_that_has_led_to_the_topic_is_followed_first(corpus, site, parity):
    """No link has any words. Only the pages that the home page links to tell the two lists apart."""

    def links(paths):
        return "".join(f'<a href="{path}"><img src="picture.png"></a>' for path in paths)

    subjects = {f"/{number}": TRADE if number % 2 == parity else BIRDS for number in range(60)}
    paths = list(subjects)
    site.routes |= {path: page(about(subject, path)) for path, subject in subjects.items()}
    site.routes |= {"/p": links(paths[::2]), "/q": links(paths[1::2])}
    site.routes["/"] = links([*paths[:12], "/p", "/q"])
    crawl(corpus, site, focus="commerce", max_pages=30)
    assert [subjects[path] for path in asked(site)[-12:]] == [TRADE] * 12


def test_a_waiting_link_is_judged_again_by_a_word_that_was_learnt_since(corpus, site):
    known = {f"/{number}": TRADE if number % 2 else BIRDS for number in range(16)}
    anchors = dict.fromkeys(known, "market price") | {f"/x{n}": "quillet" for n in range(12)} | {"/y": "zorvex\0"}
    site.routes["/"] = "".join(f'<li><a href="{path}">{anchor}</a>{"… " * 200}' for path, anchor in anchors.items())
    for path, subject in known.items():
        site.routes[path] = page(f"{about(subject, path)} {'zorvex' if subject == TRADE else 'quillet'}", known)
    site.routes |= dict.fromkeys(anchors.keys() - known.keys(), listing())
    crawl(corpus, site, focus="commerce")
    assert next(path for path in asked(site)[1:] if path not in known) == "/y"


def test_a_word_that_no_example_has_is_learnt_from_the_pages_that_it_is_on():
    focus, asking = trade_focus(), seen("", link(anchor="zorvex"), link(anchor="quillet"))
    assert len(set(focus.judge([asking])[0].anchors)) == 1
    for seed in range(10):
        focus.judge([seen(f"{about(TRADE, seed)} zorvex"), seen(f"{about(BIRDS, seed)} quillet")])
    near, far = focus.judge([asking])[0].anchors
    assert near > far


def test_a_site_that_is_all_on_the_topic_stays_on_it():
    focus = trade_focus()
    assert all(focus.judge([seen(about(TRADE, seed))])[0].on_topic for seed in range(100))


def test_a_listing_is_judged_by_its_anchors():
    listings = [seen("", *(link(anchor=word) for word in LANGUAGES["en"][each].split())) for each in (TRADE, BIRDS)]
    assert [judged.on_topic for judged in trade_focus().judge(listings)] == [True, False]


def test_pages_without_words_or_links_are_judged_too():
    focus, odd = trade_focus(), [FetchedPage("https://example.org", "", text, []) for text in ("", "…", "\ud800")]
    assert focus.judge([]) == []
    for judged in focus.judge([*odd, seen("", Outlink("https://example.org/%ff%", "", ""))] * 3):
        assert (
            not judged.on_topic and np.isfinite([judged.relevance, judged.merit, *judged.anchors, *judged.gains]).all()
        )


def test_memory_does_not_grow_with_the_crawl():
    focus, sizes = trade_focus(), []
    for stage in range(4):
        for batch in range(MAX_PAGES // 10):
            focus.judge([seen(" ".join(f"w{stage}x{batch}x{n}x{m}" for m in range(50))) for n in range(20)])
        sizes.append(len(pickle.dumps(focus._learner)))
    assert sizes[-1] < 1.1 * sizes[0]


@pytest.mark.parametrize("seed", range(5))
def test_inner_products_are_those_of_the_dense_matrix(seed):
    chance = np.random.default_rng(seed)
    matrix = chance.random((12, 40)) * (chance.random((12, 40)) < seed / 5)
    texts, words = (np.ascontiguousarray(places) for places in matrix.nonzero())
    starts = np.append(0, np.bincount(words).cumsum())
    assert np.allclose(lsa.inner_products(texts, words, matrix[texts, words], starts, 12), matrix @ matrix.T)


@pytest.mark.parametrize(("gap", "is_reached"), [(MAX_OFF_TOPIC_HOPS, True), (MAX_OFF_TOPIC_HOPS + 1, False)])
def test_a_crawl_crosses_a_few_pages_off_the_topic_and_no_more(local, site, gap, is_reached):
    paths = ["/", *(f"/{name}" for name in "abcdefg"[:gap]), "/end"]
    for path, following in zip(paths, [*paths[1:], "/"], strict=True):
        site.routes[path] = page(
            about(TRADE if path in ("/", "/end") else BIRDS, path).replace("and the", ""), [following]
        )
    crawl(local, site, focus="commerce")
    assert asked(site) == (paths if is_reached else paths[:-1])


def test_examples_come_through_the_one_reader(tmp_path):
    (tmp_path / "a.txt").write_bytes(about(TRADE, 0, "zh").encode("gb18030"))
    (tmp_path / "b.jsonl").write_text(json.dumps({"text": about(TRADE, 1)}))
    (tmp_path / "c.xyz").write_bytes(b"\x89")
    assert read_examples(tmp_path, (told := []).append) == [about(TRADE, 0, "zh"), about(TRADE, 1)]
    assert [problem.file for problem in told] == [str(tmp_path / "c.xyz")]


def test_a_path_comes_before_the_built_in_focus_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "commerce").mkdir()
    (tmp_path / "commerce" / "own.txt").write_text("Our own example")
    assert read_examples("commerce") == ["Our own example"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no text"),
        ({"a.xyz": "unknown"}, "no text.*a.xyz"),
        ({"a.txt": "12 … 34"}, "holds no text"),
        ({"a.txt": "Fine", "b.pdf": "broken"}, "b.pdf"),
    ],
)
def test_empty_or_unreadable_examples_are_refused_with_the_cause(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(SimlibError, match=message):
        read_examples(tmp_path)


def test_a_misspelt_focus_is_told_the_built_in_names():
    with pytest.raises(SimlibError, match=r"comerce does not exist.*commerce"):
        read_examples("comerce")


@pytest.mark.parametrize("examples", [[], ["", "…"]])
def test_examples_without_words_make_no_focus(examples):
    with pytest.raises(SimlibError, match="no words"):
        build_focus(examples)
