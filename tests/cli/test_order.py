"""The original is never called the copy, a guess is never shown as certain, and no copy is hidden."""

import pytest

import simlib as library
from tests.samples import EN, ZH, han, prose
from tests.sites import Reply, Site, page

A, B = prose("a", 80), prose("b", 80)


@pytest.fixture(autouse=True)
def store(url, monkeypatch):
    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)


@pytest.fixture
def add(simlib, saved):
    """Ingests rows of id, text and date into a collection."""

    def ingest(collection, *rows):
        columns = ("id", "text", "published", "url")
        saved("in.jsonl", [dict(zip(columns, row, strict=False)) for row in rows])
        assert simlib("ingest", "in.jsonl", "--collection", collection).status == 0

    return ingest


def pairs(rows):
    return sorted((row["copy"]["id"], row["source"]["id"], row["order_uncertain"]) for row in rows)


def matched(simlib, *flags):
    simlib("run")
    return pairs(simlib("matches", "--json", *flags).rows)


def digest(simlib):
    simlib("run")
    return pairs(
        notice for each in simlib("watch", "digest", "--last", 99, "--json").rows for notice in each["matches"]
    )


def mark(simlib, flag, copy):
    [match] = [row for row in simlib("matches", "--json").rows if row["copy"]["id"] == copy]
    simlib("matches", flag, f"{match['copy']['number']}:{match['source']['number']}")


def reprints(text, count, own=15):
    return [(f"r{n:03}", f"{prose(n, own)}\n\n{text}", f"{2002 + n // 20}-01-{1 + n % 20:02}") for n in range(count)]


def test_times_without_a_zone_are_read_alike_on_a_page_and_in_a_row_and_prove_nothing_within_a_day(simlib, saved, add):
    text = han("story", 300)
    simlib("ingest", saved("page.html", page(text, head='<meta name="pubdate" content="2024-05-08 12:00">')))
    add("rows", ("row", text, "2024-05-08 09:00"), ("next day", text, "2024-05-09 08:00"))
    add("rows", ("later", text, "2024-05-09 10:00"))
    assert [(source, uncertain) for _, source, uncertain in matched(simlib)] == [("row", True)] * 3
    simlib("delete", "page.html")
    assert matched(simlib) == [("later", "row", False), ("next day", "row", True)]


def test_a_site_that_copies_an_undated_archive_is_the_copy_and_is_in_the_digest(simlib, saved):
    ours = saved("archive/story.txt", A)
    with Site({"/": page(A), "/hook": Reply()}) as site:
        simlib("sources", "add", "ours", "archive")
        simlib("sources", "add", "rival", site.url, "--allow-private", "--delay", 0)
        simlib("watch", "add", "ours", "--webhook", f"{site.url}/hook")
        assert digest(simlib) == matched(simlib) == [(f"{site.url}/", str(ours), True)]
    assert site.paths.count("/hook") == 1
    shown = simlib("matches").out + simlib("watch", "digest").out + simlib("matches", "--report", 1).out
    assert not any(word in shown.lower() for word in ("copy", "copied", "later", "earlier"))


@pytest.mark.parametrize("watched_first", [True, False])
def test_a_backdated_copy_does_not_hide_the_next_from_a_watch(simlib, add, watched_first):
    add("ours", ("ours", A, "2024-03-10"))
    if watched_first:
        simlib("watch", "add", "ours")
    add("one", ("backdated", A, "2024-03-01")), add("two", ("second", A, "2024-03-12"))
    unwatched = [("ours", "backdated", True), ("second", "backdated", True)]
    assert watched_first or matched(simlib) == unwatched
    simlib("watch", "add", "ours")
    assert digest(simlib) == matched(simlib) == [("backdated", "ours", True), ("second", "ours", False)]
    simlib("watch", "remove", "ours")
    assert matched(simlib) == unwatched


@pytest.mark.parametrize("date", [None, "2003-01-10", "2020-01-01"])
def test_a_watch_reports_every_holder_whatever_the_dates_and_however_many(simlib, add, date):
    paragraph, theirs = prose("paragraph", 50), reprints(prose("paragraph", 50), 60, own=200)
    add("theirs", *theirs[:50]), simlib("run")
    add("ours", ("ours", f"{prose('rest', 300)}\n\n{paragraph}", date))
    simlib("watch", "add", "ours"), simlib("run")
    add("theirs", *theirs[50:]), simlib("upkeep")
    found = digest(simlib)
    assert sorted(copy if source == "ours" else source for copy, source, _ in found) == [row[0] for row in theirs]
    assert all(source == "ours" or not uncertain for _, source, uncertain in found)


def test_a_watched_collections_own_footer_is_no_news(simlib, add):
    add("ours", *reprints(f"{EN} {prose('terms', 30)}", 12, own=200))
    add("theirs", ("other", f"{B}\n\n{EN} {prose('terms', 30)}"))
    simlib("watch", "add", "ours")
    assert digest(simlib) == matched(simlib) == []


def test_changing_one_setting_of_a_watch_keeps_the_other(simlib, add):
    add("ours", ("ours", A))
    simlib("watch", "add", "ours", "--webhook", "https://hooks.example.org/secret")
    simlib("watch", "add", "ours", "--min-words", 50)
    assert simlib("watch", "list").out == "ours: from 50 words, sent to hooks.example.org\n"
    simlib("watch", "add", "ours", "--no-webhook")
    assert simlib("watch", "list").out == "ours: from 50 words\n"


@pytest.mark.parametrize("count", [20, 200])
def test_a_corrected_date_credits_every_reprint_to_the_original(simlib, saved, add, count):
    theirs = reprints(A, count)
    add("all", ("original", A, "2030-01-01"), *theirs), simlib("run")
    add("all", ("original", A, "2000-01-01"))
    assert simlib("check", saved("draft.txt", A), "--json").rows[0]["sources"][0]["id"] == "original"
    assert matched(simlib) == [(row[0], "original", False) for row in theirs]
    assert simlib("doctor", "--full").status == 0


def test_the_earliest_that_is_left_is_credited_when_many_before_it_are_deleted(simlib, saved, add):
    theirs = reprints(A, 100)
    add("all", *theirs), add("all", ("last", A, "2030-01-01"))
    simlib("delete", *(row[0] for row in theirs[:20]))
    assert simlib("check", saved("draft.txt", A), "--json").rows[0]["sources"][0]["id"] == "r020"
    assert {source for _, source, _ in matched(simlib)} == {"r020"}


@pytest.mark.parametrize("count", [7, 12, 40])
def test_a_short_item_stays_its_authors_however_many_carry_it_in_longer_pages(simlib, saved, add, count):
    item = prose("item", 77)
    add("all", ("item", item, "2000-01-01"), *(theirs := reprints(item, count, own=300)))
    assert matched(simlib) == [(row[0], "item", False) for row in theirs]
    saved("draft.txt", f"{B}\n\n{' '.join(item.split()[:20])}")
    assert simlib("check", "draft.txt", "--exclude-boilerplate", "--json").rows[0]["score"] == 0.2


def test_a_long_excerpt_that_many_sites_carry_stays_its_authors(simlib, add):
    excerpt = prose("excerpt", 150)
    theirs = [(*row, f"https://{row[0]}.example/") for row in reprints(excerpt, 12, own=300)]
    add("all", ("article", f"{excerpt}\n\n{prose('rest', 900)}", "2000-01-01", "https://ours.example/"), *theirs)
    assert matched(simlib) == [(row[0], "article", False) for row in theirs]


def test_a_much_reprinted_article_is_not_left_out_as_boilerplate(simlib, saved, add):
    add("all", *reprints(article := prose("article", 400), 12))
    [report] = simlib(
        "check", saved("draft.txt", f"{article}\n\n{prose(99, 40)}"), "--exclude-boilerplate", "--json"
    ).rows
    assert report["score"] == pytest.approx(0.9, abs=0.02)


def test_an_essay_that_a_large_group_shares_is_not_ranked_as_the_question(simlib, saved):
    question = prose("question", 40)
    for number in range(20):
        saved(
            f"class/{number:02}.txt",
            f"{question}\n\n{prose(number, 10 if number < 10 else 200)}\n\n{A * (number < 10)}",
        )
    found = simlib("compare", "class", "--json").rows
    assert {pair[side]["number"] for pair in found if not pair["widely_shared"] for side in "ab"} == set(range(10))


def test_a_footer_stops_being_a_match_when_enough_texts_have_it_and_is_one_again_when_they_go(simlib, add):
    pages = reprints(EN, 12, own=100)
    for row in pages[:6]:
        add("all", row), simlib("run")
    few = matched(simlib)
    for row in pages[6:]:
        add("all", row), simlib("run")
    assert (len(few), matched(simlib)) == (5, [])
    simlib("delete", *(row[0] for row in pages[6:]))
    assert matched(simlib) == few


def test_a_stored_report_that_waits_for_a_run_is_partial(simlib, add):
    add("all", *((id, A, f"200{id}-01-01") for id in (1, 2, 3))), simlib("run")
    simlib("delete", 1)
    with library.Corpus.open() as corpus:
        assert (corpus.report(3).status, "wait to be matched" in corpus.report(3).reason) == ("partial", True)
        corpus.run()
        assert (corpus.report(3).status, corpus.report(3).score) == ("checked", 1)


def test_a_stored_report_counts_whole_paragraphs_as_a_check_does(simlib, add):
    copy = f"{A}\n\n{B.replace(B.split()[40], 'changed')}\n\n{EN}"
    add("all", ("original", f"{A}\n\n{B}\n\n{EN}", "2001-01-01"))
    with library.Corpus.open() as corpus:
        checked = corpus.check(copy).copied_whole
        add("all", ("copy", copy, "2002-01-01")), corpus.run()
        assert (corpus.report(2).copied_whole, checked.paragraphs) == (checked, 2)


def test_marks_follow_their_passages_to_an_earlier_edition(simlib, add):
    add("ours", ("ours", A, "2010-01-01")), add("theirs", ("thief", A, "2011-01-01"), ("licensee", A, "2012-01-01"))
    simlib("watch", "add", "ours"), simlib("run")
    mark(simlib, "--confirm", "thief"), mark(simlib, "--dismiss", "licensee")
    add("ours", ("edition", A, "2009-01-01"))
    by_review = {review: matched(simlib, "--review", review) for review in ("confirmed", "dismissed", "unreviewed")}
    assert {review: [row[:2] for row in rows] for review, rows in by_review.items()} == {
        "confirmed": [("thief", "edition")],
        "dismissed": [("licensee", "edition")],
        "unreviewed": [("ours", "edition")],
    }
    assert "licensee" not in str(digest(simlib))


def test_a_mark_stays_in_sight_when_the_order_turns_or_the_match_would_go(simlib, add):
    add("all", ("a", A, "2001-01-01"), ("b", A, "2002-01-01"), *(pages := reprints(EN, 12, own=100))[:2])
    simlib("run"), mark(simlib, "--dismiss", "b"), mark(simlib, "--confirm", "r001")
    add("all", ("a", A, "2003-01-01"), *pages)
    assert [row[:2] for row in matched(simlib, "--review", "all")] == [("a", "b"), ("r001", "r000")]
    assert [row[:2] for row in matched(simlib)] == [("r001", "r000")]
    mark(simlib, "--unmark", "r001")
    assert matched(simlib) == []


def test_a_dismissal_does_not_cover_a_version_that_takes_much_more(simlib, add):
    add("all", ("ours", f"{ZH}\n\n{A}", "2001-01-01"), ("theirs", f"{ZH}\n\n{B}")), simlib("run")
    mark(simlib, "--dismiss", "theirs")
    add("all", ("theirs", f"{ZH}\n\n{B} updated"))
    assert matched(simlib) == []
    add("all", ("theirs", f"{ZH}\n\n{A}"))
    assert matched(simlib) == [("theirs", "ours", True)]


@pytest.mark.parametrize("option", [{"before": "2020-01-01"}, {"exclude_sites": ["a.org"]}, {"category": "sport"}])
def test_a_comparison_refuses_what_only_narrows_a_corpus(option):
    for call in (lambda: library.compare(A, B, **option), lambda: library.compare_all([A, B], **option)):
        with pytest.raises(library.SimlibError, match=next(iter(option))):
            call()
