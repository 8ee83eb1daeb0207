import pytest

from simlib.text.citations import find_quotations, find_references

ENTRIES = "[1] Notes on rye. Mill Press, 1998.\n[2] Damp and grain, part\ntwo of the survey.\n"


def found(find, text):
    return [text[start:end] for start, end in find(text)]


@pytest.mark.parametrize("quoted", ['"weigh it twice"', "“weigh it\ntwice”", "「再称一次」", "‘don’t guess’", "'no'"])
def test_quotations_are_found_in_any_marks(quoted):
    assert found(find_quotations, f"She said {quoted}, and left.") == [quoted]


@pytest.mark.parametrize(
    "text", ["The bakers' sacks aren't dry, it's said.", 'A 12" tin and a 9" tin', "“Open\n\nmore”"]
)
def test_apostrophes_inches_and_unclosed_marks_are_not_quotations(text):
    assert found(find_quotations, text) == []


@pytest.mark.parametrize("heading", ["References", "## BIBLIOGRAPHY", "7. Works Cited:", "参考文献", "【參考文獻】"])
def test_references_run_from_the_heading_to_the_last_entry(heading):
    text = f"Body.\n\n{heading}\n{ENTRIES}\nAppendix A\nMore of the body, written in 2020.\n"
    assert found(find_references, text) == [f"{heading}\n{ENTRIES}".rstrip()]


def test_a_heading_in_a_table_of_contents_hides_no_prose():
    assert (
        found(find_references, "Contents\nReferences\n\n" + "The mill was built in 1850 and still turns. " * 20) == []
    )
