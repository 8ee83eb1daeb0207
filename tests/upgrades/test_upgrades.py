"""Every store that a release has kept must open, whole. keep_store.py writes them."""

import json
import lzma
from pathlib import Path

import msgspec
import pytest

from simlib import Corpus, SimlibError
from simlib.classify.classifier import Classifier
from simlib.crawl import tables
from simlib.daily import stages
from simlib.store.database import is_postgresql
from tests.samples import about, prose
from tests.upgrades.answers import computed_answers, stored_answers
from tests.upgrades.dumps import load, raw

STORES = Path(__file__).parent / "stores"
RELEASES = sorted(path.name for path in STORES.iterdir())


@pytest.fixture(params=RELEASES)
def kept(request, url, tmp_path):
    """Puts the store at `url`, and gives its recorded answers."""
    kind = "postgresql" if is_postgresql(url) else "sqlite"

    def content(name):
        return lzma.decompress((STORES / request.param / f"{kind}.{name}.xz").read_bytes())

    if kind == "sqlite":
        (path := Path(url.removeprefix("sqlite:///"))).parent.mkdir()
        path.write_bytes(content("store"))
    else:
        load(msgspec.msgpack.decode(content("store")), url)
    (tmp_path / "old.model").write_bytes(content("classifier.model"))
    return json.loads(content("answers.json"))


def as_far_as(recorded, found):
    """A later release may add fields."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        return {name: as_far_as(recorded[name], value) for name, value in found.items() if name in recorded}
    if isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        return list(map(as_far_as, recorded, found))
    return found


def faults(corpus):
    """The sentence model need not be on this machine."""
    return [each for each in corpus.doctor(full=True).findings if each.is_fault and each.check != "model"]


def test_a_kept_store_opens_whole_and_gives_its_recorded_answers(kept, url, tmp_path):
    with Corpus.open(url) as corpus:
        assert not faults(corpus)  # If postings are lacking, keys are made in another way under the same SCHEME.
        assert as_far_as(kept["stored"], stored_answers(corpus, kept["report"])) == kept["stored"]
        assert computed_answers(corpus, kept["report"]) == kept["computed"]
        with corpus.database.reading():
            assert tables.get_crawl(corpus.database, kept["stored"]["running_crawl"]).discovered
    assert next(iter(Classifier.load(tmp_path / "old.model").predict(about("fowl", 99)))).label == "fowl"


def test_work_goes_on_in_a_kept_store_whose_indexes_must_be_made_again(kept, url):
    with raw(url) as cursor:
        cursor.execute("UPDATE indexes SET scheme = 'older' WHERE name <> 'embeddings'")
    with Corpus.open(url) as corpus:
        assert computed_answers(corpus, kept["report"]) == kept["computed"]
        corpus.ingest([{"id": id, "text": prose("after the upgrade")} for id in ("first", "second")])
        corpus.delete("late")
        stages.match(corpus)
        corpus.upkeep()
        pairs = {(match.copy.id, match.source.id, match.review) for match in corpus.matches(review="all")}
        marked = [match for match in kept["stored"]["matches"] if match["review"] != "unreviewed"]
        assert pairs >= {("second", "first", "unreviewed")} | {
            (match["copy"]["id"], match["source"]["id"], match["review"]) for match in marked
        }
        assert not faults(corpus)


def test_a_store_of_a_later_release_is_refused_and_named_by_the_doctor(corpus, url):
    with raw(url) as cursor:
        cursor.execute("INSERT INTO migrations VALUES (9999)")
    with pytest.raises(SimlibError, match="newer simlib"):
        Corpus.open(url)
    assert corpus.doctor().findings[0].problem == "a newer simlib wrote it"
