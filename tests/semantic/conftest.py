import os

import pytest

from simlib.errors import SimlibError
from simlib.semantic.model import DEFAULT, FILES, load_model
from tests.cli.conftest import saved, simlib  # noqa: F401
from tests.semantic.texts import OTHER, STORY
from tests.services import missing


@pytest.fixture(scope="session")
def model():
    try:
        return load_model(DEFAULT, download=bool(os.environ.get("CI")))
    except SimlibError as error:
        missing(f"The sentence model ({error})")


@pytest.fixture
def folder(model, tmp_path):
    """The model in a folder, whose files may be taken away or replaced."""
    for name in FILES:
        (link := tmp_path / "model" / name).parent.mkdir(exist_ok=True, parents=True)
        link.symlink_to(model.folder / name)
    return tmp_path / "model"


@pytest.fixture
def stocked(model, corpus):
    corpus.enable_semantic()
    story = {"id": "story", "text": STORY, "url": "https://town.example/", "published": "2022-01-01"}
    corpus.ingest([story, {"id": "bees", "text": OTHER}])
    return corpus
