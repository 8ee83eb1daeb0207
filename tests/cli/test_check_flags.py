from dataclasses import fields
from pathlib import Path

import pytest

from simlib.check.options import CheckOptions, Option, offered
from simlib.cli.check_flags import read_check_options
from simlib.cli.command import Context, to_flag
from simlib.cli.main import build_parser
from simlib.readers.formats import FORMATS
from simlib.readers.options import ReadOptions

VALUES = {
    "number": ("7", 7),
    "text": ("x", "x"),
    "date": ("2020-01-02", "2020-01-02"),
    "names": ("x", ["x"]),
    "documents": ("x", [Path("x")]),
}


def parse(command, *flags):
    return Context(build_parser([command]).parse_args([command, "draft.txt", *flags]))


def spellings(name):
    """Each way to give an option, with the value that it sets."""
    option = offered()[name]
    flag = option.flag or to_flag(name)
    if option.kind == "choices":
        return [([f"{flag}-{choice}"], [choice]) for choice in option.choices]
    if option.kind == "switch":
        return [([flag], True), ([f"--no-{flag[2:]}"], False)]
    typed, value = VALUES[option.kind]
    return [([flag, typed], value)]


@pytest.mark.parametrize("command", ["check", "compare"])
@pytest.mark.parametrize("name", offered())
def test_every_option_is_offered_unless_it_needs_a_corpus_that_is_not_there(command, name):
    for flags, value in spellings(name):
        if command == "compare" and (offered()[name].narrows_corpus or name == "search_engine"):
            with pytest.raises(SystemExit, match="2"):
                parse(command, *flags)
        else:
            assert read_check_options(parse(command, *flags)) == CheckOptions(**{name: value})


def test_options_that_are_not_given_keep_their_defaults():
    assert (read_check_options(parse("check")), parse("check").reading) == (CheckOptions(), ReadOptions())


def test_the_manuals_spellings_set_their_options():
    flags = (
        "--exclude-quotations --exclude-boilerplate --template t --exclude-source s --no-search-engine --no-semantic"
    )
    assert read_check_options(parse("check", *flags.split())) == CheckOptions(
        exclude=["quotations", "boilerplate"],
        templates=[Path("t")],
        exclude_sources=["s"],
        search_engine=False,
        semantic=False,
    )


def test_a_new_option_gets_a_flag_and_help(monkeypatch, capsys):
    monkeypatch.setitem(offered(), "max_sources", Option("number", "Sources", "Even at 100%."))
    assert parse("compare", "--max-sources", "3").max_sources == 3
    with pytest.raises(SystemExit):
        parse("check", "--help")
    assert "--max-sources N Sources. Even at 100%." in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("name", [field.name for field in fields(ReadOptions)])
def test_every_reading_option_is_offered(name):
    assert parse("ingest", to_flag(name), "dmy").reading == ReadOptions(**{name: "dmy"})


def test_the_help_names_every_format(capsys):
    with pytest.raises(SystemExit):
        parse("ingest", "--help")
    assert {f".{name}" for name in FORMATS} <= set(capsys.readouterr().out.replace(",", " ").split())
