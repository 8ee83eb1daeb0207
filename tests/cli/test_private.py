"""Other accounts of the machine can't read what simlib keeps."""

import os

import pytest

from simlib import Corpus, settings
from tests.samples import EN, examples


@pytest.fixture(autouse=True)
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def mode_of(path):
    return path.stat().st_mode & 0o777


def open_paths(folder):
    return [path for path in (folder, *folder.rglob("*")) if mode_of(path) & 0o077]


def test_training_before_the_first_ingest_leaves_a_private_home_database_and_cache(
    simlib, saved, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    words = saved("words.txt", "机密项目\n")
    for labels in ({"a": "sport", "b": "money"}, {"c": "sport", "d": "money"}):
        assert (
            simlib("classify", "train", saved("examples.jsonl", examples(**labels)), "--dictionary", words).status == 0
        )
    assert not open_paths(tmp_path / "home")
    with Corpus.open() as corpus:
        corpus.ingest([{"text": EN}])
        assert (tmp_path / "home/corpus.db-wal").exists() and not open_paths(tmp_path / "home")
    assert list((tmp_path / "cache").rglob("*lexicon*")) and not open_paths(tmp_path / "cache")


def test_a_new_store_in_an_open_folder_is_private_and_a_named_output_follows_the_umask(simlib, saved, tmp_path):
    (folder := tmp_path / "open").mkdir()
    with Corpus.open(f"sqlite:///{folder}/own.db") as corpus:
        corpus.ingest([{"text": EN}])
        assert len(list(folder.iterdir())) == 3 and open_paths(folder) == [folder]
    simlib("classify", "train", saved("examples.jsonl", examples(a="sport", b="money")), "--out", folder / "a.model")
    assert mode_of(folder / "a.model") == 0o666


@pytest.mark.parametrize(
    ("before", "other_files", "after"),
    [
        ((0o755, 0o644), [], (0o700, 0o600)),
        ((0o755, 0o644), ["tokens.txt"], (0o755, 0o600)),
        ((0o770, 0o660), [], (0o770, 0o660)),
    ],
    ids=["open to all", "a folder with other uses", "shared with a group"],
)
def test_a_home_that_was_left_open_to_all_is_closed(simlib, before, other_files, after):
    Corpus.open().close()
    home, own = settings.home(), ["corpus.db", "classifier.previous.model"]
    home.chmod(before[0])
    for name in own + other_files:
        (home / name).touch()
        (home / name).chmod(before[1])
    assert simlib("status").status == 0
    assert {(mode_of(home), mode_of(home / name)) for name in own} == {after}
    assert all(mode_of(home / name) == before[1] for name in other_files)
