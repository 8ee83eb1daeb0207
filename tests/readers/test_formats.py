import subprocess
import sys
from inspect import signature

import pytest

from simlib.readers.formats import FORMATS, format_of, sniff_format


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_known_by_its_suffixes_and_has_a_reader(name):
    assert {format_of(f"a.{suffix.upper()}.gz") for suffix in FORMATS[name].suffixes} == {name}
    assert list(signature(FORMATS[name].load_reader()).parameters)[:2] == ["file", "options"]


def test_a_zip_file_is_a_word_file_only_if_its_content_or_its_name_says_so():
    assert sniff_format(b"PK\3\4 word/document.xml", "download") == "docx"
    assert sniff_format(b"PK\3\4", "essay.docx") == "docx"
    assert sniff_format(b"PK\3\4", "download") is None


def test_importing_the_registry_loads_no_reader():
    program = "import sys, simlib.readers.formats; print(*[m for m in sys.modules if m.startswith('simlib.readers.')])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["simlib.readers.formats"]
