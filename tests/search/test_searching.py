import pytest

from simlib import Corpus, SimlibError
from simlib.search.search import search
from tests.samples import EN, TRADITIONAL, ZH, prose

MARKUP = 'Use <mark>tags</mark> &amp; "<script>alert(1)</script>" with care 😀𠮷 \x1b[2J near [bold]zebras[/bold].'
ROWS = [
    {"id": "en", "text": EN, "title": "Sourdough", "url": "https://news.example.org/a"},
    {"id": "shuffled", "text": "A baker by night, the flour's price was 3.5 pence.", "url": "https://example.com/b"},
    {"id": "zh", "text": ZH},
    {"id": "traditional", "text": TRADITIONAL.replace("2021", "２０２１")},
    {"id": "wrapped", "text": "市立图\n书馆周一闭馆。"},
    {"id": "hidden", "text": "Ｔhe ki\u200btchen сat sleeps in the cafe\u0301."},
    {"id": "markup", "text": MARKUP},
    {"id": "long", "text": f"{prose('long', 1000)}. " * 200 + EN},
]


@pytest.fixture(scope="module")
def find(tmp_path_factory, shared_engine):
    with Corpus.open(f"sqlite:///{tmp_path_factory.mktemp('search')}/corpus.db") as corpus:
        corpus.ingest(ROWS)

        def marked(query, **options):
            hits = search(corpus.database, shared_engine.url, query, **options).hits
            return {h.id: [each.text[a:b] for each in h.highlights for a, b in each.marks] for h in hits}

        marked.corpus = corpus
        yield marked


@pytest.mark.parametrize("query", ["图书馆从2021年", "圖書館從２０２１年", '"图书馆从2021年"', "「圖書館從2021年」"])
def test_either_script_and_width_finds_both_and_highlights_them_as_written(find, query):
    assert find(query) == {"zh": ["图书馆从2021年"], "traditional": ["圖書館從２０２１年"]}


def test_unquoted_chinese_is_cut_into_words_and_a_word_is_not_its_characters(find):
    assert find("图书馆开放时间")["zh"] == ["图书馆", "开放时间"]
    assert find("“图书馆开放时间”") == find("时报") == {}
    assert find("图书馆 闭馆") == {"wrapped": ["图\n书馆", "闭馆"]}


def test_a_phrase_keeps_its_order_and_its_small_words(find):
    assert find("night baker").keys() == {"en", "shuffled", "long"}
    assert find('"baker by night" price') == {"shuffled": ["baker by night", "price"]}
    assert find('"first batch in the morning"') == find("5.3") == {}
    assert find("3.5").keys() == {"shuffled"}


def test_case_accents_and_disguises_fold(find):
    assert find('"the KITCHEN cat" café').keys() == {"hidden"}


def test_a_title_is_searched_and_a_site_narrows(find):
    assert find("sourdough") == {"en": []}
    assert find("flour", site="example.org").keys() == {"en"}
    assert len(find("flour", limit=1)) == 1


def test_the_end_of_a_very_long_document_is_found_and_highlighted(find):
    assert len(ROWS[-1]["text"]) > 1_200_000
    assert find(f'"{EN}"')["long"] and find('"damp sack"')["long"] == ["damp sack"]


@pytest.mark.parametrize("query", ["zeb*", "text:zebras", "zebras OR baker", "zebraz~1", "/zebra./", "zebras -tags x"])
def test_a_query_has_no_syntax_but_quotes(find, query):
    assert find(query) == {}


def test_stored_markup_stays_text(find, shared_engine):
    [hit] = search(find.corpus.database, shared_engine.url, '(zebras" <script> \\ {}').hits
    [highlight] = hit.highlights
    assert highlight.text == MARKUP
    assert [MARKUP[start:end] for start, end in highlight.marks] == ["script", "script", "zebras"]


@pytest.mark.parametrize(
    ("query", "cause"), [('"" ?!', "no words"), ("a " * 2000, "longer than"), (prose(1, 300), "more than 250 words")]
)
def test_a_query_past_the_limits_is_refused_with_its_cause(find, query, cause):
    with pytest.raises(SimlibError, match=cause):
        find(query)


def test_a_query_at_the_limits_is_answered(find):
    assert find(prose("long", 250)).keys() == {"long"}


def test_the_commands_search_publish_and_delete(simlib, saved, engine, down, monkeypatch):
    simlib("ingest", saved("rows.jsonl", [ROWS[0], ROWS[6]]))
    refused = simlib("search", "baker")
    assert (refused.status, "set SIMLIB_ELASTICSEARCH_URL" in refused.err) == (2, True)

    monkeypatch.setenv("SIMLIB_ELASTICSEARCH_URL", engine.url)
    [hit] = simlib("search", "damp", "sack", "--json").rows
    assert (hit["id"], hit["highlights"]) == ("en", [{"text": EN, "marks": [[50, 59]]}])
    shown = simlib("search", "zebras").out
    assert "[bold][[zebras]][/bold]" in shown and "\x1b" not in shown
    assert simlib("publish", "--rebuild", "--json").rows[0]["documents"] == 2
    assert simlib("delete", "markup").err == ""
    assert engine.ids() == ["en"]

    monkeypatch.setenv("SIMLIB_ELASTICSEARCH_URL", down)
    outcomes = [simlib("ingest", saved("more.txt", ZH)), simlib("delete", "en"), simlib("search", "baker")]
    assert [each.status for each in outcomes] == [0, 0, 2]
    assert "stays in the search engine" in outcomes[1].err and "s3cret" not in str(outcomes)
