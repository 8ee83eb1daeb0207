"""One fault in one job, and what must hold after it. The tests run a few; benchmarks/faults.py runs hundreds."""

import random
import shutil
import signal
import uuid
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from unittest.mock import patch

from simlib import Corpus
from simlib.doctor.doctor import diagnose
from simlib.progress import no_progress
from simlib.store.connection import connect_database
from simlib.store.index import Index
from tests.faults.children import Child, command, in_miniature
from tests.faults.jobs import FILES, answers_of, ingesting, jobs_on, routes, rows_of, write_inputs
from tests.sites import Site
from tests.upgrades.dumps import dumped, load, raw, schema_in


@contextmanager
def bench_in(folder, seed, server=None, engine=None, disk=None):
    """With a PostgreSQL `server`, or else on SQLite. What the jobs write goes to `disk`."""
    with Site(routes()) as site:
        yield Bench(folder, disk or folder, site, random.Random(seed), server, engine)


class Bench:
    def __init__(self, inputs, disk, site, chance, server, engine):
        self.inputs, self.folder, self.chance, self.server, self.engine = inputs, disk / "trial", chance, server, engine
        self.out, self.tally = self.folder / "out", Counter()
        self.jobs = jobs_on(inputs, self.out, site)
        self._start, self._clean = cache(self._start), cache(self._clean)
        write_inputs(inputs)

    def kill(self, name):
        """At a random moment after its first write. One that ends first is not counted, and is tried again."""
        share = self.chance.random()
        while True:
            seconds = self._clean(name)[1]
            with self._trial(name) as environment:
                child = Child(self.jobs[name].commands, environment)
                child.signal_after(share * seconds, signal.SIGKILL)
                if (outcome := child.outcome()).status == -signal.SIGKILL:
                    self.tally.update(kills=1, kills_in_transactions=outcome.was_writing)
                    return self._recover(name, environment, outcome)
            assert outcome.status == 0, outcome.errors
            self.tally["too_late"] += 1
            share *= self.chance.random()

    def interrupt(self, name, outage):
        """The job stands still at a random moment, while `outage(child)` takes a service away and resumes it."""
        share = self.chance.random()
        while True:
            seconds = self._clean(name)[1]
            with self._trial(name) as environment:
                child = Child(self.jobs[name].commands, environment)
                if child.signal_after(share * seconds, signal.SIGSTOP):
                    outage(child)
                    return self._judge(name, environment, child.outcome(), "outages")
                child.outcome()
            share *= self.chance.random()

    def starve(self, name, shortage):
        """`shortage` is a context in which room is short. It gives a function for the job's process to call first."""
        self._clean(name)
        with self._trial(name) as environment:
            with shortage as first:
                outcome = Child(self.jobs[name].commands, environment, first).outcome()
            return self._judge(name, environment, outcome, "full_disks")

    def crowd(self):
        """Four writers on a store that none has made yet. They leave what a lone ingest would."""
        inputs, shuffled = self.inputs, lambda: self.chance.sample(FILES, len(FILES))
        passing = [*ingesting(inputs, "x"), ["run"], ["delete", "x1", "x2"], ["delete", "--collection", "x"]]
        scripts = [ingesting(inputs, shuffled()), ingesting(inputs, shuffled()), passing * 2]
        scripts.append([["upkeep"], ["run"], ["doctor", "--full"], ["dedup", "--json"]] * 3)
        wanted = self._clean("ingest")[0]
        with self._trial("ingest") as environment:
            for outcome in [child.outcome() for child in [Child(script, environment) for script in scripts]]:
                assert outcome.status == 0, outcome
            _same(self._result(environment), wanted)
        self.tally["crowds"] += 1

    def _judge(self, name, environment, outcome, kind):
        assert outcome.status in (0, 2), outcome
        assert "Traceback" not in outcome.errors and (outcome.errors or not outcome.status), outcome.errors
        self.tally.update({kind: 1, f"{kind}_that_stopped_the_job": outcome.status > 0})
        self._recover(name, environment, outcome)
        return outcome

    def _recover(self, name, environment, outcome):
        job, url, wanted = self.jobs[name], environment["SIMLIB_DATABASE_URL"], self._clean(name)[0]
        if job.before or outcome.acknowledged:
            stored = FILES if job.before else FILES[: outcome.acknowledged] if name == "ingest" else ""
            _holds(url, [row["id"] for file in stored for row in rows_of(file)])
        if is_complete := any(self.out.glob("kept.*")):
            _same(self._files(), wanted["files"])
        with in_miniature(environment):
            for arguments in job.commands:
                status, errors = command([*arguments, *["--overwrite"] * is_complete])
                assert status == 0, errors
        _same(self._result(environment), wanted)

    def _clean(self, name):
        """Its result, and its time. Running it here first leaves nothing for a child to import or compile."""
        with self._trial(name) as environment:
            with in_miniature(environment):
                assert [command(arguments)[0] for arguments in self.jobs[name].commands][-1] == 0
            result = self._result(environment)
        with self._trial(name) as environment:
            return result, Child(self.jobs[name].commands, environment).outcome().seconds

    def _result(self, environment):
        assert not [*self.out.glob(".*"), *(self.folder / "scratch").iterdir()], "scratch files are left"
        if any(self.out.glob("kept.*")):
            return {"files": self._files()}
        with (
            in_miniature(environment),
            Corpus.open(environment["SIMLIB_DATABASE_URL"], environment["SIMLIB_ELASTICSEARCH_URL"]) as corpus,
        ):
            _is_sound(corpus.doctor(full=True))
            answers = answers_of(corpus)
            _is_sound(corpus.doctor(full=True))
        assert all(answers.values())
        return answers | {"files": sorted(self._files())}

    def _files(self):
        return {path.name: path.read_bytes() for path in self.out.iterdir() if path.is_file()}

    def _start(self, before):
        """The tables after these commands, with their segments unmerged."""
        with self._empty(None) as environment, in_miniature(environment), patch.object(Index, "merge"):
            assert not any(command(arguments)[0] for arguments in before)
            return dumped(environment["SIMLIB_DATABASE_URL"])

    @contextmanager
    def _trial(self, name):
        job = self.jobs[name]
        tables = self._start(tuple(map(tuple, job.before))) if job.before else None
        with self._empty(self.engine if name == "publish" else None) as environment:
            if tables:
                load(tables, environment["SIMLIB_DATABASE_URL"], job.migrations)
            yield environment

    @contextmanager
    def _empty(self, engine):
        url, self.schema = f"sqlite:///{self.folder}/corpus.db", f"trial_{uuid.uuid4().hex}"
        with ExitStack() as stack:
            (self.folder / "scratch").mkdir(parents=True)
            self.out.mkdir()
            stack.callback(shutil.rmtree, self.folder)
            if self.server:
                url = stack.enter_context(schema_in(self.server, self.schema))
            yield {
                "SIMLIB_HOME": str(self.folder),
                "SIMLIB_DATABASE_URL": url,
                "SIMLIB_ELASTICSEARCH_URL": engine or "",
                "TMPDIR": str(self.folder / "scratch"),
            }


def _holds(url, ids):
    """Before anything else has opened the store."""
    if ids:
        with closing(connect_database(url)) as database:
            _is_sound(diagnose(database, None, no_progress, full=True))
        with raw(url) as cursor:
            cursor.execute("SELECT id FROM documents")
            stored = Counter(id.strip('"') for (id,) in cursor.fetchall())
        assert {stored[id] for id in ids} == {1}, "something acknowledged is lost or doubled"


def _is_sound(diagnosis):
    faults = [finding for finding in diagnosis.findings if finding.is_fault and finding.check != "disk"]
    assert not faults, faults


def _same(found, wanted):
    for name in found.keys() | wanted.keys():
        ours, theirs = found.get(name), wanted.get(name)
        unshared = sorted({*ours} ^ {*theirs})[:2] if isinstance(ours, list) and theirs else ""
        assert ours == theirs, f"{name} differs from a clean run's: {str(unshared)[:2000]}"
