"""A run on Hadoop or Spark: its scratch folder, and its jobs one after another."""

import getpass
import os
import re
import shutil
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from shlex import quote
from typing import Literal

import msgspec

from simlib.errors import SimlibError
from simlib.mapreduce import filesystem, hdfs
from simlib.mapreduce.plan import JobPlan
from simlib.mapreduce.records import Record, parse_record

PARTITION_BYTES = 256 << 20  # of input for each reducer, whose sketches then take a few hundred MB at most
SHARED_VARIABLES = ("PYTHONPATH", "NUMBA_CACHE_DIR", "NUMBA_BOUNDSCHECK")  # with workers that use the driver's Python
ARCHIVE_NAME = "workers"  # the link to the unpacked environment in a task's folder
_SETTINGS = {
    "hadoop": (
        # Tasks write their own parts, so two attempts at one must not run at once.
        "mapreduce.map.speculative=false",
        "mapreduce.reduce.speculative=false",
        "mapreduce.job.maps=1",
        "mapreduce.task.timeout=0",  # A task that reads many PDFs emits nothing for a long time.
        "mapreduce.output.fileoutputformat.compress=false",  # The driver reads the output, whatever the site's default.
        # YARN kills a task above its memory, by default 1 GB and nearly all Java's. Python needs up to 2 GB more.
        "mapreduce.map.memory.mb=4096",
        "mapreduce.reduce.memory.mb=4096",
        "mapreduce.job.heap.memory-mb.ratio=0.25",
    ),
    "spark": (
        "spark.speculation=false",
        "spark.ui.showConsoleProgress=false",
        "spark.hadoop.mapreduce.output.fileoutputformat.compress=false",
        "spark.executor.memoryOverhead=3g",  # Python lives in this, which is 384 MB by default.
    ),
}
# YARN also limits address space, of which a task's `hadoop fs` would reserve a quarter of the node's memory.
_TASKS_CLIENT_HEAP = "HADOOP_CLIENT_OPTS=-Xmx512m"
_JOB_NAME = {"hadoop": "mapreduce.job.name", "spark": "spark.app.name"}
_PLAIN_PATH = re.compile(r"[\w/:.@+-]+", re.ASCII)


@dataclass(frozen=True)
class Cluster:
    """Where and how jobs run. Each field is the command-line flag of the same name."""

    runner: Literal["hadoop", "spark"]
    workers: int = 2
    workers_env: str | None = None
    spark_master: str | None = None
    scratch: str | None = None
    jobconf: Sequence[str] = ()

    @property
    def master(self) -> str:
        return self.spark_master or f"local[{self.workers}]"

    @property
    def is_local(self) -> bool:
        return self.runner == "spark" and self.master.partition("[")[0] == "local"


class ClusterRun:
    def __init__(self, cluster: Cluster, folder: Path, scratch: str, log: Callable[[str], None]) -> None:
        self.cluster, self.scratch, self._folder, self.log = cluster, scratch, folder, log
        self.outbox = folder / "outbox"
        """What is put here is moved to `scratch` before the next job."""
        self.outbox.mkdir()
        self._options = [*self._runner_options(), *self._python_options()]

    def partitions(self, size: int) -> int:
        return max(self.cluster.workers, -(-size // PARTITION_BYTES))

    def job(
        self, step: str, plan: JobPlan, tasks: Iterable[Iterable[Record]], reduces: int, also: Sequence[str] = ()
    ) -> str:
        """Give each of `tasks` to a mapper, as well as the output of the jobs in `also`. Return the output's place."""
        from simlib.mapreduce.submitting import submit

        (given := self.outbox / f"{step}-tasks").mkdir()
        for number, records in enumerate(tasks):
            (given / filesystem.part_name(number)).write_bytes(b"".join(map(Record.line, records)))
        filesystem.send(self.outbox, self.scratch)
        (plan_file := self._folder / "plan").write_bytes(msgspec.msgpack.encode(plan))
        output = f"{self.scratch}/{step}"
        own = [f"--module={step}", f"--reduces={reduces}", f"--plan={plan_file}", f"--output-dir={output}"]
        settings = [f"{_JOB_NAME[self.cluster.runner]}=simlib {step}", *self.cluster.jobconf]
        inputs = [f"{self.scratch}/{given.name}", *also]
        submit(step, [*self._options, *own, *(f"--jobconf={each}" for each in settings), *inputs], self.log)
        return output

    def _runner_options(self) -> list[str]:
        cluster = self.cluster
        options = ["--no-conf", "--no-bootstrap-mrjob", "--no-check-input-paths", "--cleanup=NONE"]
        options += [f"--runner={cluster.runner}", f"--local-tmp-dir={self._folder}", "--cmdenv=OPENBLAS_NUM_THREADS=1"]
        settings = list(_SETTINGS[cluster.runner])
        if cluster.runner == "hadoop":
            options += [f"--hadoop-tmp-dir={self.scratch}", f"--cmdenv={_TASKS_CLIENT_HEAP}"]
            if jar := os.environ.get("HADOOP_STREAMING_JAR"):
                options += [f"--hadoop-streaming-jar={jar}"]
        else:
            options += [f"--spark-master={cluster.master}", f"--spark-tmp-dir={self.scratch}"]
        if cluster.is_local:
            settings += ["spark.hadoop.fs.defaultFS=file:///", "spark.ui.enabled=false"]
            settings += [f"spark.local.dir={self.scratch}"]
            options += ["--cmdenv=SPARK_LOCAL_IP=127.0.0.1"]
        else:
            options += [f"--cmdenv={hdfs.DRIVER_BIN}={Path(hdfs.find_program('hadoop')).absolute().parent}"]
        return options + [f"--jobconf={each}" for each in settings]

    def _python_options(self) -> list[str]:
        archive, options = self.cluster.workers_env, [f"--python-bin={quote(sys.executable)}"]
        if not archive:
            return options + [f"--cmdenv={n}={os.environ[n]}" for n in SHARED_VARIABLES if os.environ.get(n)]
        if self.cluster.is_local:  # where Spark unpacks no archives
            for stream in filesystem.open_streams([archive]):
                with tarfile.open(fileobj=stream, mode="r|gz") as packed:
                    packed.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
                    packed.extractall(self._folder / ARCHIVE_NAME)
                stream.read()
            return [*options, f"--task-python-bin={self._folder / ARCHIVE_NAME}/python"]
        if not filesystem.is_remote(archive):  # Sent once for all the jobs, so that each node unpacks it once.
            shutil.copyfile(archive, self.outbox / "workers.tar.gz")
            archive = f"{self.scratch}/workers.tar.gz"
        setting = "mapreduce.job.cache.archives" if self.cluster.runner == "hadoop" else "spark.archives"
        return [*options, f"--task-python-bin=./{ARCHIVE_NAME}/python", f"--jobconf={setting}={archive}#{ARCHIVE_NAME}"]


@contextmanager
def start_run(cluster: Cluster, log: Callable[[str], None]) -> Iterator[ClusterRun]:
    """Start a run, or fail at once if the cluster can't be used. The scratch folder is removed however the run ends."""
    _check(cluster)
    with tempfile.TemporaryDirectory(prefix="simlib-") as folder:
        usual = tempfile.gettempdir() if cluster.is_local else f"hdfs:///user/{getpass.getuser()}/tmp"
        scratch = f"{(cluster.scratch or usual).rstrip('/')}/simlib-{os.urandom(8).hex()}"
        if filesystem.is_remote(scratch) == cluster.is_local:
            where = "a local folder" if cluster.is_local else "on HDFS"
            raise SimlibError(f"--scratch must be {where} for this runner")
        scratch = str(Path(scratch).absolute()) if cluster.is_local else scratch
        # Hadoop and Spark split these at commas, and paste them into shell commands.
        for path in (folder, scratch, *filter(filesystem.is_remote, [cluster.workers_env or ""])):
            if not _PLAIN_PATH.fullmatch(path):
                raise SimlibError(f"{path} can't be given to a job; use a path of letters, digits and /._- only")
        filesystem.make_folder(scratch, private=True)
        with removed_afterwards(scratch, log):
            if cluster.runner == "hadoop":
                hdfs.call("yarn", "node", "-list", doing="reach YARN")
            yield ClusterRun(cluster, Path(folder), scratch, log)


@contextmanager
def removed_afterwards(folder: str, log: Callable[[str], None]) -> Iterator[None]:
    """Remove a folder on exit. A failure to do so is logged, and hides neither a result nor an earlier error."""
    try:
        yield
    finally:
        try:
            filesystem.remove(folder)
        except (SimlibError, OSError) as error:
            log(f"{error}; remove it by hand")


def read_records(output: str) -> Iterator[Record]:
    return (parse_record(*line.split(b"\t", 1)) for line in filesystem.read_lines(output))


def _check(cluster: Cluster) -> None:
    if not find_spec("mrjob"):
        raise SimlibError(f"--runner {cluster.runner} needs an extra: pip install 'simlib[{cluster.runner}]'")
    if cluster.workers < 1:
        raise SimlibError("--workers must be at least 1")
    if wrong := [setting for setting in cluster.jobconf if "=" not in setting]:
        raise SimlibError(f"--jobconf takes NAME=VALUE, not {wrong[0]!r}")
    if (archive := cluster.workers_env) and not filesystem.is_remote(archive) and not tarfile.is_tarfile(archive):
        raise SimlibError(f"{archive} is not an archive; make one with `simlib pack-workers`")
    if cluster.runner == "spark":
        home = os.environ.get("SPARK_HOME")
        is_in_home = home and Path(home, "bin/spark-submit").exists()
        if not (is_in_home or shutil.which("spark-submit") or find_spec("pyspark")):
            raise SimlibError("`spark-submit` was not found; set SPARK_HOME, or pip install 'simlib[spark]'")
        if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
            raise SimlibError("Spark needs Java 17 or later; install it, or set JAVA_HOME")
