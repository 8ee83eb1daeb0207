import json
from dataclasses import dataclass

import pytest

from simlib.cli.main import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def simlib(tmp_path, monkeypatch, capsys):
    """Runs a command in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return Outcome(main(list(map(str, arguments))), *capsys.readouterr())

    return run


@pytest.fixture
def saved(tmp_path):
    """Saves a text, or rows as JSON Lines."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else "".join(json.dumps(row) + "\n" for row in content)
        path.write_text(text, encoding)
        return path

    return save
