"""A platform of `scripts/platform` in a scratch folder, driven through Airflow's REST API. The tests use it too."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import requests

SCRIPT = Path(__file__).parents[1] / "scripts/platform"


def until(condition: Callable[[], Any], seconds: float = 300) -> Any:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} seconds in vain")
        time.sleep(0.3)
    return result


class Platform:
    def __init__(self, folder: Path, port: int, web_port: int) -> None:
        self.folder, self.url, self.web_url = folder, f"http://127.0.0.1:{port}", f"http://127.0.0.1:{web_port}"
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "SIMLIB_PLATFORM_DIR": str(folder),
            "SIMLIB_PLATFORM_PORT": str(port),
            "SIMLIB_WEB_PORT": str(web_port),
        }

    def script(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([SCRIPT, *map(str, arguments)], env=self.environment, capture_output=True, text=True)

    def shell(self, *command: object) -> str:
        """Run a command as its operator would."""
        words = ["bash", "-c", 'eval "$("$0" env)" && "$@"', SCRIPT, *map(str, command)]
        return subprocess.run(words, env=self.environment, stdout=subprocess.PIPE, text=True, check=True).stdout

    def password(self, user: str) -> str:
        return json.loads((self.folder / "secrets/logins.json").read_text())[user]

    @cached_property
    def session(self) -> requests.Session:
        session, login = requests.Session(), {"username": "admin", "password": self.password("admin")}
        token = session.post(f"{self.url}/auth/token", json=login).json()["access_token"]
        session.headers["Authorization"] = f"Bearer {token}"
        return session

    def api(self, path: str, body: object = None) -> Any:
        answer = self.session.request("GET" if body is None else "POST", f"{self.url}/api/v2/{path}", json=body)
        if not answer.ok:
            raise RuntimeError(f"{path}: {answer.status_code} {answer.text}")
        return answer.json()

    def run(self, dag: str, id: str) -> "Run":
        return Run(self, dag, id)

    def trigger(self, dag: str, **form: object) -> "Run":
        run = self.run(dag, uuid.uuid4().hex)
        self.api(f"dags/{dag}/dagRuns", {"dag_run_id": run.id, "logical_date": None, "conf": form})
        return run


class Run:
    def __init__(self, platform: Platform, dag: str, id: str) -> None:
        self.platform, self.dag, self.id, self.path = platform, dag, id, f"dags/{dag}/dagRuns/{id}"

    def wait(self, seconds: float = 300) -> str:
        """Its final state."""
        return until(lambda: {"success", "failed"} & {self.platform.api(self.path)["state"]}, seconds).pop()

    def tasks(self) -> dict[str, dict[str, Any]]:
        """Of a mapped task, one instance: a failed one, if any is."""
        tasks = self.platform.api(f"{self.path}/taskInstances")["task_instances"]
        return {task["task_id"]: task for task in sorted(tasks, key=lambda task: task["state"] == "failed")}

    def log(self, task: str = "*") -> str:
        """All tries so far."""
        files = (self.platform.folder / "airflow/logs").glob(
            f"dag_id={self.dag}/run_id={self.id}/task_id={task}/**/*.log"
        )
        return "".join(file.read_text() for file in sorted(files))


@contextmanager
def started(**settings: object) -> Iterator[Platform]:
    """No DAG runs by its schedule."""
    with tempfile.TemporaryDirectory(prefix="simlib-platform-") as scratch:
        Path(scratch).chmod(0o711)  # Under root, the servers run as another account.
        with socket.create_server(("127.0.0.1", 0)) as free, socket.create_server(("127.0.0.1", 0)) as other:
            platform = Platform(Path(scratch), free.getsockname()[1], other.getsockname()[1])
        settings |= {"AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE": False}
        (platform.folder / "settings").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        try:
            if (start := platform.script("start")).returncode:
                raise RuntimeError(start.stderr)
            yield platform
        finally:
            platform.script("stop")
