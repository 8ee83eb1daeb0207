from simlib.related import candidates
from tests.samples import EN, TRADITIONAL, ZH, prose


def test_related_lists_the_stored_documents_on_a_subject(simlib, saved):
    rows = [{"id": "zh", "title": "\x1b[2J[bold]书房", "text": f"{ZH}\n{prose(1)}"}, {"id": "en", "text": EN}]
    simlib("ingest", saved("news.jsonl", rows), "--collection", "news")
    draft = saved("draft.txt", TRADITIONAL, "big5")
    [answer] = simlib("related", draft, "--json").rows
    [found] = answer["related"]
    assert (answer["id"], found["id"], found["collection"]) == (str(draft), "zh", "news")
    assert 0 < found["score"] < 1 and found["level"] >= 8 and "书房" in found["keywords"]
    shown = simlib("related", draft, "--level", 8)
    assert shown.status == 0 and "<U+001B>[2J[bold]书房 (zh, in collection news)" in shown.out and ZH[:-1] in shown.out
    assert "Nothing related, among the 2 documents" in simlib("related", saved("other.txt", prose(2))).out


def test_an_empty_corpus_and_a_text_without_keywords_do_not_look_like_nothing_related(simlib, saved):
    empty = simlib("related", saved("draft.txt", EN))
    assert empty.status == 3 and "simlib ingest" in empty.out and "Nothing related" not in empty.out
    simlib("ingest", "draft.txt")
    bare = simlib("related", saved("figures.txt", "12 34"), saved("broken.jsonl", '{"text": "flour"}\n{'), "--json")
    assert bare.status == 3 and [row["status"] for row in bare.rows] == ["unchecked", "checked", "unchecked"]
    assert "no keywords" in bare.rows[0]["reason"] and "line 2" in bare.err
    assert [row["status"] for row in simlib("related", saved("bad.docx", "no zip"), "--json").rows] == ["unchecked"]


def test_a_wrong_call_names_its_cause(simlib, saved):
    draft = saved("draft.txt", EN)
    for flag, value, cause in (("--level", 15, "1 to 14"), ("--dictionary", "none.txt", "none.txt")):
        outcome = simlib("related", draft, flag, value)
        assert outcome.status == 2 and cause in outcome.err


def test_a_category_narrows_before_the_limit_and_only_on_request(simlib, saved, monkeypatch):
    monkeypatch.setattr(candidates, "SPARE", 0)
    rows = [{"id": f"{name}{n}", "label": name, "text": f"{prose(name)} wheat {n}"} for name in "ab" for n in range(12)]
    assert simlib("classify", "train", saved("rows.jsonl", rows)).status == 0
    simlib("ingest", "rows.jsonl")
    draft = saved("draft.txt", f"{prose('a')} " + "wheat " * 3 + prose("b", 9))
    for flags, name, searched in (([], "a", 24), (["--category", "B"], "b", 12)):
        [answer] = simlib("related", draft, "--limit", 1, "--json", *flags).rows
        assert ([each["id"][0] for each in answer["related"]], answer["searched"]) == ([name], searched)
    assert simlib("related", draft, "--category", "c").status == 2
