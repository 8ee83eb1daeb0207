"""What only a large cluster would show, on the steps alone."""

import msgspec
import pytest

from simlib.errors import SimlibError
from simlib.language.folding import packed_folding
from simlib.mapreduce.components import Components
from simlib.mapreduce.plan import JobPlan, read_plan
from simlib.mapreduce.records import Record, parse_record
from simlib.mapreduce.steps import sketch
from simlib.mapreduce.units import Piece, Unit, read_unit
from simlib.readers.options import DEFAULTS


def unit_for(path, size=None):
    return Unit(0, [str(path)], [Piece(size or path.stat().st_size, path.name, str(path))])


def labels(path, method, partitions):
    plan = JobPlan(DEFAULTS, packed_folding(), "", partitions, (method, 0.8))
    mapped = sketch.mapper(plan, parse_record(*Record("unit", unit_for(path)).pair()))
    reduced = sketch.reducer(plan, (parse_record(*pair) for pair in sorted(map(Record.pair, mapped))))
    linked = Components(waiting_bytes=100)
    for record in reduced:
        if record.key == sketch.LINKS:
            linked.add(record.payload)
    return [column.tolist() for column in linked.merge()]


@pytest.mark.parametrize("method", ["jaccard", "paragraphs"])
def test_components_are_the_same_however_the_tables_are_partitioned(crawl, method):
    whole = labels(crawl / "b.jsonl.gz", method, 1)
    assert len(whole[0]) >= 300
    assert all(labels(crawl / "b.jsonl.gz", method, partitions) == whole for partitions in (7, 200))


@pytest.mark.parametrize("change", [-1, 1])
def test_a_file_that_changes_during_a_run_stops_it(crawl, change):
    unit = unit_for(crawl / "c.csv", (crawl / "c.csv").stat().st_size + change)
    with pytest.raises(SimlibError, match="changed during the run"):
        list(read_unit(unit, DEFAULTS))


def test_a_worker_with_other_code_refuses_the_plan(tmp_path):
    (tmp_path / "plan").write_bytes(msgspec.msgpack.encode(JobPlan(DEFAULTS, b"", "", code="other")))
    with pytest.raises(SimlibError, match="pack-workers"):
        read_plan(tmp_path / "plan")
