import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from simlib import Corpus
from simlib.daily import stages
from simlib.errors import SimlibError
from simlib.progress import no_progress
from simlib.semantic import activation, neighbours, table
from simlib.semantic.embedding_index import EmbeddingIndex
from tests.samples import ids, prose
from tests.semantic.texts import OTHER, STORY, TRANSLATION


def graphs(corpus):
    return sorted(neighbours.graph_folder(corpus.database).glob("*"))


def embedded(corpus):
    with corpus.database.reading():
        return sorted(table.read_embeddings(corpus.database, list(range(100))))


def test_deleting_a_document_removes_its_vectors_and_its_graph(stocked):
    assert ids(stocked.check(TRANSLATION)) == ["story"] and len(graphs(stocked)) == 1
    stocked.delete("story")
    assert (len(embedded(stocked)), graphs(stocked), ids(stocked.check(TRANSLATION))) == (1, [], [])
    stocked.disable_semantic()
    stocked.ingest([{"id": "again", "text": STORY}])
    assert (embedded(stocked), graphs(stocked), stocked.status().later_stages) == ([], [], {})


def test_a_graph_is_opened_as_it_is_extended_or_built_again_as_the_database_says(stocked):
    def linked():
        steps = {}
        report = next(stocked.check_all(TRANSLATION, progress=lambda step, done, _: steps.update({step: done})))
        return steps.get("Linking sentences", 0), ids(report)

    assert [linked(), linked()] == [(2, ["story"]), (0, ["story"])]
    stocked.ingest([{"id": "more", "text": prose(1)}])
    assert linked() == (1, ["story"])
    [path] = graphs(stocked)
    whole = path.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:-8], b"x" * len(whole)):
        path.write_bytes(damaged)
        assert linked() == (3, ["story"])
    stocked.delete("story")
    path.write_bytes(whole)  # as on another machine
    assert linked() == (2, []) and not path.exists()


def test_a_corpus_leaves_the_graphs_of_the_one_beside_it_alone(stocked, other_url):
    assert ids(stocked.check(TRANSLATION)) == ["story"]
    [path] = graphs(stocked)
    with Corpus.open(other_url) as other:
        other.ingest([{"id": "bees", "text": OTHER}])
        other.enable_semantic()
        other.delete("bees")
    assert graphs(stocked) == [path]


def test_documents_are_found_in_any_shard(model, corpus):
    corpus.ingest([{"id": "bees", "text": OTHER}])
    with corpus.database.writing():
        corpus.database.run("take_numbers", name="document", count=3 << table.SHARD_BITS)
    corpus.ingest([{"id": "story", "text": STORY}])
    assert corpus.enable_semantic() == 2 and len(graphs(corpus)) == 2
    assert ids(corpus.check(TRANSLATION)) == ["story"]


def test_workers_side_by_side_store_each_document_once(stocked, url, monkeypatch):
    def work(batch):
        with Corpus.open(url) as own:
            stages.embed(own, batch)

    monkeypatch.setattr(stages, "EMBEDDED_PER_BATCH", 1)
    planned = stages.plan_embed(stocked)
    assert len(planned) == 2
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, [*planned, None]))
    with stocked.database.reading():
        assert table.read_stamps(stocked.database) == {0: sum(table.read_tags(stocked.database, 0).values())}
    assert (len(embedded(stocked)), stages.plan_embed(stocked)) == (2, [])


def test_a_moved_model_keeps_its_vectors_and_a_changed_one_is_never_mixed_in(folder):
    with Corpus.open() as corpus:
        corpus.ingest([{"id": "story", "text": STORY}])
        assert (corpus.enable_semantic(), corpus.enable_semantic(folder)) == (1, 0)
        earlier = EmbeddingIndex(corpus.database, activation.load_scheme(corpus.database))
        config = (path := folder / "config.json").read_text()
        path.unlink()
        path.write_text(config.replace('"num_hidden_layers": 12', '"num_hidden_layers": 11'))
        report = corpus.check(TRANSLATION)
        assert report.status == "partial" and "has changed" in report.reason
        assert corpus.enable_semantic() == 1
        corpus.ingest([{"id": "bees", "text": OTHER}])
        with pytest.raises(SimlibError, match="rebuilt"):
            earlier.catch_up(no_progress)


def test_without_its_model_a_check_finds_copies_and_never_looks_complete(simlib, saved, folder):
    assert simlib("semantic", "enable", "--model", folder).status == 0
    simlib("ingest", saved("story.txt", STORY))
    assert "0 of 1" in simlib("semantic", "status").out
    shutil.rmtree(folder)
    outcome = simlib("check", saved("copy.txt", STORY), "--json")
    [report] = outcome.rows
    assert (outcome.status, report["status"], report["score"]) == (3, "partial", 1)
    assert report["methods"][-1]["status"] == "failed" and "no model folder" in report["reason"]
    assert "`simlib semantic enable --model`" in report["reason"]  # `check` itself has no --model
    assert simlib("semantic", "status").status == 3
    assert simlib("semantic", "disable").status == simlib("check", "copy.txt").status == 0
    assert simlib("semantic", "status", "--json").rows[0]["enabled"] is False


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.safetensors", None, "lacks model.safetensors"),
        ("tokenizer.json", "{", "can't use the model"),
        ("config.json", '{"model_type": "t5"}', "BERT or XLM-RoBERTa"),
    ],
)
def test_a_model_that_is_no_use_is_refused_and_changes_nothing(simlib, folder, name, content, message):
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    outcome = simlib("semantic", "enable", "--model", folder)
    assert outcome.status == 2 and message in outcome.err
    assert "are off" in simlib("semantic", "status").out


def test_a_missing_extra_says_how_to_install_it(simlib, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    outcome = simlib("semantic", "enable")
    assert outcome.status == 2 and "simlib[semantic]" in outcome.err
