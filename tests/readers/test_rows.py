import hashlib

import numpy as np
import pytest

from simlib.document import Document
from simlib.identity import content_id
from simlib.readers.options import ReadOptions
from simlib.readers.rows import read_mappings
from tests.readers.reading import documents, items, refusal, saved, split, texts
from tests.samples import EN, ZH


@pytest.fixture
def jsonl(tmp_path):
    return lambda *rows: saved(tmp_path / "rows.jsonl", "\r\n".join(rows))


def test_a_row_gives_its_fields_place_and_bytes(jsonl):
    row = '{"ID": "a", " Text ": " x\\u0000y ", "title": "T", "url": "u", "published": "2021/3/4", "label": 0}'
    path = jsonl("", row, "")
    fields = {"title": "T", "url": "u", "published": "2021-03-04", "label": "0"}
    assert items(path) == [Document("a", " x\0y ", str(path), **fields, file=str(path), line=2, row=row.encode())]


def test_ids_come_back_exactly_as_given(jsonl):
    ids = ["0", "9007199254740993", str(2**70), "1.5", '"007"']
    found = documents(jsonl(*(f'{{"id": {each}, "text": ""}}' for each in ids)))
    assert [repr(document.id) for document in found] == [each.replace('"', "'") for each in ids]


def test_a_row_with_no_id_gets_the_hash_of_its_text(jsonl):
    found = documents(jsonl(f'{{"text": "{ZH}"}}', f'{{"id": null, "text": "{ZH}"}}'))
    assert {document.id for document in found} == {content_id(ZH), hashlib.sha256(ZH.encode()).hexdigest()[:32]}


def test_what_python_writes_is_read_and_can_be_written_again(jsonl):
    (document,) = documents(jsonl('{"id": NaN, "text": "a\\ud83d", "title": NaN, "more": ["\\udc00"]}'))
    assert (document.id, document.text, document.title) == (content_id("a\ufffd"), "a\ufffd", None)
    assert document.row["more"] == ["\ufffd"]


@pytest.mark.parametrize(
    ("row", "cause", "identifier"),
    [
        ('{"text": "cut', "not valid JSON", None),
        ('["text"]', "not a JSON object", None),
        ('{"id": 7, "text": null}', "null", 7),
        ('{"id": 7, "text": ["a"]}', "list", 7),
        ('{"id": 7}', "--text-column", 7),
        pytest.param('{"a": ' + "[" * 100_000, "nested too deeply", None, id="deep"),
    ],
)
@pytest.mark.parametrize("line", [1, 2])
def test_a_broken_row_costs_only_itself(jsonl, row, cause, identifier, line):
    rows = ['{"text": "a"}', '{"text": "b"}']
    rows.insert(line - 1, row)
    found, (problem,) = split(jsonl(*rows), collection="c")
    assert len(found) == 2
    assert cause in problem.cause
    assert (problem.line, problem.raw, problem.id, problem.collection) == (line, row.encode(), identifier, "c")


def test_a_file_with_no_text_column_is_one_problem(jsonl):
    path = jsonl(*['{"key": 1, "body": "a"}'] * 100)
    assert "'key', 'body'); name the right one with --text-column" in refusal(path).cause
    assert texts(path, text_column="BODY") == ["a"] * 100


def test_a_named_column_that_no_row_has_is_reported(jsonl):
    path = jsonl('{"text": "a"}', '{"text": "b", "key": 1}')
    assert len(documents(path, id_column="key")) == 2
    assert "--id-column" in split(path, id_column="kye")[1][0].cause


def test_a_collection_comes_from_a_column_only_when_asked(jsonl):
    path = jsonl('{"text": "a", "collection": "news"}')
    assert documents(path)[0].collection == str(path)
    assert documents(path, collection_column="collection")[0].collection == "news"


def test_a_bad_date_is_reported_and_its_document_follows(jsonl):
    problem, document = items(jsonl('{"id": 1, "text": "a", "published": "01/02/2024"}'))
    assert (problem.lost, problem.id, document.published) == (False, 1, None)


def test_python_rows_are_read_as_file_rows_are():
    rows = [{"id": np.int64(0), "body": EN, "label": float("nan")}, {"body": "\ud800"}, "text"]
    first, second, problem = read_mappings(rows, ReadOptions(text_column="body"))
    assert (type(first.id), first.label, first.collection, first.file, first.line) == (int, None, "default", "rows", 1)
    assert (second.text, problem.line) == ("\ufffd", 3)


@pytest.mark.parametrize("name", ["First Seen", "first-seen", " FIRST_SEEN "])
def test_a_column_is_found_however_its_words_are_joined(name):
    [document] = read_mappings([{"text": "A text.", name: "2021-03-24"}])
    assert document.first_seen == "2021-03-24"
