import pytest

from simlib import Corpus
from simlib.store.copying import copy_corpus
from tests.samples import prose, words


@pytest.mark.parametrize("was_started", [False, True])
def test_a_copy_and_its_source_use_one_engine_without_sharing_an_index(local, engine, url, was_started):
    def found(corpus):
        return sorted(hit.id for id in "ab" for hit in corpus.search(" ".join(words(id, 3))).hits)

    local.ingest({"id": id, "text": prose(id)} for id in "ab")
    assert found(local) == ["a", "b"]
    with Corpus.open(url, engine.url) as copy:
        if was_started:
            copy.run()
        copy_corpus(local.database, url)
        assert found(copy) == ["a", "b"]
        copy.delete("a")
        assert (found(copy), found(local)) == (["b"], ["a", "b"])
