"""The mrjob job that runs one module of `steps`. This file is what Hadoop Streaming starts, and Spark imports.

A job has one step, because the driver works between steps, and because mrjob's Spark runner skips steps whose
settings differ.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib import import_module
from itertools import starmap
from pathlib import Path
from types import ModuleType

from mrjob.job import MRJob
from mrjob.protocol import BytesProtocol
from mrjob.step import MRStep

from simlib.mapreduce.plan import JobPlan, read_plan
from simlib.mapreduce.records import Record, parse_record

Pairs = Iterator[tuple[bytes, bytes]]


class Job(MRJob):  # type: ignore[misc]
    INPUT_PROTOCOL = INTERNAL_PROTOCOL = OUTPUT_PROTOCOL = BytesProtocol
    SORT_VALUES = True

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--module")
        self.add_passthru_arg("--reduces", type=int)
        self.add_file_arg("--plan")

    def steps(self) -> list[MRStep]:
        if not self.options.reduces:
            return [MRStep(mapper=self.mapper)]
        jobconf = {"mapreduce.job.reduces": self.options.reduces}
        return [MRStep(mapper=self.mapper, reducer=self.reducer, jobconf=jobconf)]

    @cached_property
    def module(self) -> ModuleType:
        return import_module(f"simlib.mapreduce.steps.{self.options.module}")

    @cached_property
    def plan(self) -> JobPlan:
        return read_plan(Path(self.options.plan))

    def mapper(self, key: bytes, value: bytes) -> Pairs:
        return self._count_bytes(self.module.mapper(self.plan, parse_record(key, value)), "bytes mapped")

    def reduce_pairs(self, pairs: Iterable[tuple[bytes, bytes]], step_num: int = 0) -> Pairs:
        """Reduce all keys in one call.

        mrjob's `reducer` sees one key at a time, but kernels take batches that span many.
        """
        return self._count_bytes(self.module.reducer(self.plan, starmap(parse_record, pairs)), "bytes reduced")

    def _count_bytes(self, records: Iterable[Record], counter: str) -> Pairs:
        size = 0
        for key, value in map(Record.pair, records):
            size += len(key) + len(value)
            yield key, value
        self.increment_counter("simlib", counter, size)


if __name__ == "__main__":
    Job.run()
