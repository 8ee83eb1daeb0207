"""The compose file, as Compose itself reads it. No container is started."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.services import missing

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def services():
    if not shutil.which("docker-compose"):
        missing("docker-compose")
    command = ["docker-compose", "--profile", "*", "config", "--format", "json"]
    return json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)["services"]


def test_only_what_people_use_has_ports_and_only_on_this_machine(services):
    ports = {(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])}
    assert ports == {(name, "127.0.0.1") for name in ("airflow", "kibana", "web")}


def test_every_image_is_pinned(services):
    images = {service["image"] for service in services.values()} - {services["secrets"]["image"]}
    images |= set(re.findall(r"^FROM (\S+)", (ROOT / "docker/Dockerfile").read_text(), re.MULTILINE))
    assert len(images) == 4 and all(re.search(r":\d+\.\d+", image) for image in images)


def test_every_server_has_a_health_check_and_a_volume(services):
    servers = {name: service for name, service in services.items() if "restart" in service}
    assert servers.keys() >= {"airflow", "scheduler", "postgresql", "elasticsearch", "kibana", "hadoop", "web"}
    assert all(server["healthcheck"]["test"] and server["volumes"] for server in servers.values())
    assert servers["hadoop"]["profiles"] == ["hadoop"]


def test_the_secrets_that_are_read_are_made_once_and_kept_private(services, tmp_path):
    def made(folder):
        names = services["secrets"]["entrypoint"][2:]
        subprocess.run([sys.executable, ROOT / "scripts/platform.d/secrets", folder, *names], check=True)
        return {file.name: file.read_text() for file in folder.iterdir() if not file.stat().st_mode & 0o077}

    readers = ["docker-compose.yml", "docker/entrypoint", "scripts/platform.d/environment"]
    read = {name for file in readers for name in re.findall(r"secrets/([\w.]+)", (ROOT / file).read_text())}
    first = made(tmp_path / "first")
    assert first.keys() == read and made(tmp_path / "first") == first
    assert not set(made(tmp_path / "second").values()) & set(first.values())
