"""What scripts/platform prints."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.search.engines import serving
from tests.services import missing

SCRIPT = Path(__file__).parents[2] / "scripts/platform"


@pytest.mark.parametrize(
    ("url", "authorization"),
    [("http://{}/news?api_key=S3CRET", "ApiKey S3CRET"), ("http://ann:S3CRET@{}/news", "Basic YW5uOlMzQ1JFVA==")],
)
def test_the_engines_api_key_or_password_is_never_printed(tmp_path, url, authorization):
    if not find_spec("airflow"):
        missing("simlib[airflow]")

    def answer(request):
        return 200 if request.headers["authorization"] == authorization and "S3CRET" not in request.path else 401, {}

    with serving(answer) as port:
        place = f"127.0.0.1:{port}"
        written = {"SIMLIB_ELASTICSEARCH_URL": url.format(place), "PGHOST": str(tmp_path), "PGPORT": "1"}
        written |= dict.fromkeys(("AIRFLOW__API__BASE_URL", "SIMLIB_REPORT_URL"), f"http://{place}")
        (run := tmp_path / "run").mkdir()
        (run / "environment").write_text("".join(f"export {name}={shlex.quote(written[name])}\n" for name in written))
        (run / "port").write_text(str(port))
        variables = {
            "SIMLIB_PLATFORM_DIR": str(tmp_path),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        }
        status, env = (
            subprocess.run([SCRIPT, verb], env=os.environ | variables, capture_output=True, text=True)
            for verb in ("status", "env")
        )
    assert ["search", "up", f"http://{place}/news"] in map(str.split, status.stdout.splitlines())
    assert env.returncode == 0 and "S3CRET" not in status.stdout + status.stderr + env.stdout + env.stderr
