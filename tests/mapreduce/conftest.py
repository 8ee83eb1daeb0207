import csv
import gzip
import json
import os
import shutil
import subprocess
import sys
import uuid
from importlib.util import find_spec

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.samples import han, prose, words
from tests.services import missing


@pytest.fixture
def hadoop():
    """Runs `hadoop fs` on the cluster of scripts/hadoop, and on no other."""
    home = os.environ.get("HADOOP_HOME", "")
    if not find_spec("mrjob") or not os.path.exists(f"{home}/pids/workers"):  # noqa: PTH110
        missing("Hadoop (see scripts/hadoop) with simlib[hadoop]")

    def fs(*arguments):
        command, utf8 = [f"{home}/bin/hadoop", "fs", *map(str, arguments)], os.environ | {"LC_ALL": "C.UTF-8"}
        return subprocess.run(command, env=utf8, capture_output=True, check=True).stdout

    return fs


@pytest.fixture
def hdfs(hadoop):
    """An empty folder."""
    folder = f"hdfs:///tmp/test-{uuid.uuid4().hex}"
    hadoop("-mkdir", "-p", folder)
    yield folder
    hadoop("-rm", "-r", folder)


@pytest.fixture
def spark():
    if not (find_spec("mrjob") and find_spec("pyspark") and shutil.which("java")):
        missing("Java with simlib[spark]")


@pytest.fixture
def simlib(tmp_path):
    """Runs a command as a process, in a scratch folder."""

    def run(*arguments, stdin="", **variables):
        command, environment = [sys.executable, "-m", "simlib", *map(str, arguments)], os.environ | variables
        return subprocess.run(command, cwd=tmp_path, env=environment, input=stdin, capture_output=True, text=True)

    return run


@pytest.fixture
def crawl(tmp_path):
    """A folder whose duplicates lie in different files, of every kind that is staged in a way of its own."""
    folder, long, page = tmp_path / "crawl", words("chain", 400), prose("page", 120)
    (folder / "more, [1] $(x) 中文").mkdir(parents=True)
    # Each link of the chain is like its neighbours only, and the dates run against the order read.
    chain = [
        {"id": f"chain-{at}", "text": " ".join(long[12 * at : 12 * at + 200]), "published": f"{1975 - at}-01-02"}
        for at in range(12)
    ]
    crowd = [{"id": at, "text": f"{page} {prose(f'own {at}', at % 4)}"} for at in range(600)]
    paragraphs = [prose(f"paragraph {at}", 50) for at in range(4)]
    odd = [
        {"id": "article", "text": "\n\n".join(paragraphs), "published": "2020-01-01"},
        {"id": 2**70, "text": han(1), "extra": {"nested": [1, None]}},
        {"id": "twice", "text": "a\ttab"},
        {"id": "undated", "text": "", "published": "never"},
    ]
    filler = [{"text": prose(at, 900)} for at in range(220)]  # over a megabyte, so that its file is cut

    def lines(rows):
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()

    repeats = [{"id": "twice", "text": "another text"}, {"id": "twice", "text": "a\ttab"}]
    broken = b'{"id": "cut", "text": "\xff\n'
    (folder / "a.jsonl").write_bytes(lines(odd + chain[::3] + filler) + broken + lines(crowd[:200] + repeats))
    (folder / "b.jsonl.gz").write_bytes(gzip.compress(lines(chain[1::3] + crowd[200:500]) + b"[]\n"))
    with (folder / "c.csv").open("w", newline="", encoding="gb18030") as file:
        rows = [*chain[2::3], {"id": "han", "text": han(1) + "。完"}, {"id": "han 2", "text": han(2, 2000)}]
        writer = csv.DictWriter(file, ["id", "text", "published"])
        writer.writeheader()
        writer.writerows(rows)
    pq.write_table(pa.Table.from_pylist(crowd[500:]), folder / "d.parquet")
    (folder / "more, [1] $(x) 中文/excerpt *.txt").write_text("\n\n".join(paragraphs[1:3]))
    (folder / "more, [1] $(x) 中文/page.md").write_text(page)
    (folder / "slides.pptx").write_bytes(b"not read")
    (folder / "_SUCCESS").touch()
    return folder
