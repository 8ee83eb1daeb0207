"""The manual is true: its examples run in the order of their page, and what it names exists.

A block that installs things or needs a cluster has `<!-- not run: WHY -->` above it, and is only parsed.
"""

import argparse
import os
import re
import shutil
import subprocess
import tomllib
from contextlib import ExitStack
from itertools import dropwhile, takewhile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from simlib.cli.exit_status import ABOVE_LIMIT, DONE
from simlib.cli.main import build_parser, main
from tests.examples import ROUTES, write_files
from tests.manual import PAGES, ROOT, find_anchors, find_blocks, find_links, parse_commands, read_prose, read_source
from tests.semantic.conftest import model  # noqa: F401
from tests.services import missing, need_browser
from tests.sites import Site
from tests.web.servers import running

SITES = re.compile(r"https?://(?:(?:\w+\.)?example\.org|wiki\.internal)")
SERVER = "http://127.0.0.1:8000"
FROM_NOTHING = ("README.md", "README.zh.md", "docs/python.md")  # The other pages assume a corpus.
PARSER = build_parser()
ASSIGNMENT = re.compile(r"[A-Z_]+=")


class Terminal:
    """Runs commands as a shell would, but `simlib` in this process, and with local stand-ins for other machines."""

    def __init__(self, site, stack, request):
        self.site, self.stack, self.fixture, self.server = site, stack, request.getfixturevalue, None

    def run(self, typed):
        words = [self.local(word) for word in typed]
        with pytest.MonkeyPatch.context() as patch:
            for setting in takewhile(ASSIGNMENT.match, words):
                patch.setenv(*setting.split("=", 1))
            program, *arguments = dropwhile(ASSIGNMENT.match, words)
            assert program in ("simlib", "curl"), f"can't run {typed}; put <!-- not run: WHY --> above its block"
            status = getattr(self, program)(_before_redirection(arguments))
        out, err = self.fixture("capsys").readouterr()
        assert status in (DONE, ABOVE_LIMIT if "--fail-above" in words else DONE), f"{typed}\n{out}{err}"
        if ">" in words:
            Path(words[-1]).write_text(out, "utf-8")

    def local(self, word):
        """Every path lies in the scratch folder, and every address is one of the test's own."""
        word = SITES.sub(self.site.url, word).replace("postgresql://…", "sqlite:///other.db").removeprefix("/")
        if self.server:
            word = word.replace(SERVER, self.server.url).replace("$TOKEN", self.server.token)
        for address in re.findall(r"\w+://[^/\s]+", word):
            assert address in (self.site.url, self.server and self.server.url), f"nothing stands in for {address}"
        return word

    def simlib(self, arguments):
        if arguments[0] == "serve":
            PARSER.parse_args(arguments)
            self.server = self.server or self.stack.enter_context(running())
            return DONE
        if arguments[0] == "semantic":
            self.fixture("model")
        if "--render" in arguments:
            need_browser()
        if arguments[0] in ("crawl", "sources") and self.site.url in arguments:  # The stand-in is quick, and private.
            arguments = [*arguments, "--delay", "0", *["--allow-private"] * (arguments[0] == "sources")]
        return main(arguments)

    def curl(self, arguments):
        command = [shutil.which("curl") or missing("curl"), "-qsS", "--fail-with-body", "--noproxy", "*", *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
        print(done.stdout, done.stderr)
        return done.returncode


def _before_redirection(words):
    return list(takewhile(lambda word: word not in (">", "<"), words))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    write_files(folder := tmp_path_factory.mktemp("files"))
    return folder


@pytest.fixture
def terminal(files, tmp_path, monkeypatch, request, capsys):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    with Site(ROUTES) as site, ExitStack() as stack:
        yield Terminal(site, stack, request)


def _runnable(page):
    return [block for block in find_blocks(page) if block.language in ("sh", "python") and not block.excuse]


@pytest.mark.parametrize("page", list(filter(_runnable, PAGES)))
def test_a_pages_examples_run(page, terminal):
    if page not in FROM_NOTHING:
        terminal.run(["simlib", "ingest", "archive/"])
    for block in _runnable(page):
        if block.language == "python":
            exec(compile(SITES.sub(terminal.site.url, block.code), page, "exec"), {})
        else:
            for command in parse_commands(block.code):
                terminal.run(command)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_that_are_not_run_are_valid_calls(page):
    assert not re.search(r"^    (simlib|curl) ", read_prose(page), re.MULTILINE), "put commands in a fenced block"
    for block in find_blocks(page):
        assert block.language, "name the language of each block, so that no example goes untested"
        for command in parse_commands(block.code) if block.language == "sh" else ():
            program, *arguments = list(dropwhile(ASSIGNMENT.match, command)) or [""]
            if Path(program).name == "simlib":
                PARSER.parse_args(_before_redirection(arguments))
            elif program.startswith("scripts/"):
                assert os.access(ROOT / program, os.X_OK)
    extras = tomllib.loads(read_source("pyproject.toml"))["project"]["optional-dependencies"]
    for names in re.findall(r"'\.\[([\w,]+)\]'", read_source(page)):
        assert set(names.split(",")) <= set(extras)


def _verbs(command):
    return next((each.choices for each in command._actions if isinstance(each, argparse._SubParsersAction)), {})


def _unknown(words):
    """Of a command that may be cut short, the verbs and flags that the parser lacks."""
    verbs = _verbs(command := PARSER)
    while words and verbs and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        if not (command := verbs.get(words[0])):
            return words[:1]
        verbs, words = _verbs(command), words[1:]
    flags = command._option_string_actions
    return [flag for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]*", " ".join(words)) if flag not in flags]


def test_the_commands_that_pages_and_messages_name_exist():
    sources = [path for folder in ("simlib", "dags", "plugins") for path in (ROOT / folder).rglob("*")]
    texts = [read_prose(page) for page in PAGES]
    texts += [path.read_text("utf-8") for path in sources if path.suffix in (".py", ".html", ".po")]
    named = {found for text in texts for found in re.findall(r"`simlib ([^`\"]+)`", text)}
    assert len(named) > 30
    assert not [command for command in named if _unknown(command.split())]


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    for link in find_links(page):
        path, anchor = urlsplit(link).path, urlsplit(link).fragment
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in find_anchors(target), link


def test_the_modules_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/]+\.py)`", read_prose("docs/architecture.md"))
    modules = [path for folder in ("simlib", "tests") for path in (ROOT / folder).rglob("*.py")]
    assert named and not [name for name in named if not any(path.match(name) for path in modules)]


def test_both_readmes_have_the_same_commands_and_list_every_page():
    english, chinese = ([list(parse_commands(block.code)) for block in find_blocks(page)] for page in FROM_NOTHING[:2])
    assert english == chinese
    for readme in FROM_NOTHING[:2]:
        assert set(PAGES) - {readme} <= set(find_links(readme))
