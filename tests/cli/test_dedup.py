import csv
import json
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from tests import files
from tests.samples import EN, TRADITIONAL, ZH, prose, words


@pytest.fixture
def written(tmp_path):
    return lambda name: [json.loads(line) for line in (tmp_path / "out" / name).read_bytes().splitlines()]


@pytest.fixture
def removed(simlib, saved, written):
    """Which texts go, and for which, by their places."""

    def run(texts):
        rows = [{"id": number, "text": text} for number, text in enumerate(texts)]
        assert simlib("dedup", saved("rows.jsonl", rows), "--out", "out", "--overwrite").status == 0
        pairs = {row["id"]: row["kept_id"] for row in written("removed.jsonl")}
        assert written("kept.jsonl") == [row for row in rows if row["id"] not in pairs]
        return pairs

    return run


def test_very_short_texts_are_duplicates_only_if_equal(removed):
    assert removed(["Sold out", "Back soon", "谢谢", "再见", "Sold out", "", "?!", "C++", "C#"]) == {4: 0}


def test_one_copy_survives_over_several_files(simlib, saved, written):
    one, other = saved("1.jsonl", [{"id": id, "text": EN} for id in "ab"]), saved("2.csv", f'ID;Text\nc;"{EN}"\n')
    assert simlib("dedup", one, other, "--out", "out", "--json").rows[0]["read"] == 3
    assert [row["id"] for row in written("kept.jsonl")] == ["a"]
    found = [(row["id"], row["collection"], row["kept_id"], row["kept_collection"]) for row in written("removed.jsonl")]
    assert found == [("b", str(one), "a", str(one)), ("c", str(other), "a", str(one))]


def test_a_chain_removes_nothing_for_an_unlike_document(removed):
    a, b, c = (" ".join(words(1, 116)[start : start + 100]) for start in (0, 8, 16))
    assert (removed([a, b, c]), removed([b, a, c]), removed([a, c, b])) == ({1: 0}, {1: 0, 2: 0}, {2: 0})


def test_numbers_are_content(removed):
    form = "Depot {} shipped {} crates on {} May, {} damaged, {} returned"
    assert removed([form.format(4, 310, 2, 12, 7), form.format(9, 875, 6, 40, 3), "5|17|40", "51|7|40"]) == {}


def test_chinese_needs_no_spaces_and_either_script_will_do(removed):
    assert removed([ZH, f"{ZH}欢迎", "渡轮的时刻表随着潮水变化，码头每周都会贴出新的一张。", TRADITIONAL]) == {
        1: 0,
        3: 0,
    }


def test_a_repeated_id_is_told_and_removes_nothing(simlib, saved, written):
    rows = [{"id": "p7", "text": EN}, {"id": "p7", "text": ZH}]
    outcome = simlib("dedup", saved("rows.jsonl", rows), "--out", "out")
    assert (outcome.status, "rows.jsonl, line 2: id 'p7'" in outcome.err, written("kept.jsonl")) == (0, True, rows)


def test_ids_come_out_as_they_went_in(simlib, saved, written):
    rows = [{"id": id, "text": prose(id)} for id in (0, 2**53, 2**53 + 1)]
    simlib(
        "dedup",
        saved("a.jsonl", rows),
        saved("b.csv", f"id,text\n007,{prose(2**53 + 1)}\n7,{prose(7)}\n"),
        "--out",
        "out",
    )
    assert [row["id"] for row in written("kept.jsonl")] == [0, 2**53, 2**53 + 1, "7"]
    assert [(row["id"], row["kept_id"]) for row in written("removed.jsonl")] == [("007", 2**53 + 1)]


def test_broken_rows_and_scans_are_set_aside_and_files_become_rows(simlib, saved, written, tmp_path):
    saved("in/rows.jsonl", f'{{"body": "{EN}"}}\n{{"body": oops\n'), saved("in/a.txt", EN)
    files.scanned_pdf(tmp_path / "in/x.pdf"), files.scanned_pdf(tmp_path / "in/y.pdf")
    outcome = simlib("dedup", "in", "--out", "out", "--text-column", "body")
    assert (outcome.status, "rows.jsonl, line 2" in outcome.err) == (3, True)
    assert written("kept.jsonl") == [{"id": str(tmp_path / "in/a.txt"), "body": EN}]
    aside = [(row["file"], row["line"], row["raw"]) for row in written("set_aside.jsonl")]
    assert aside == [("in/rows.jsonl", 2, '{"body": oops'), ("in/x.pdf", None, None), ("in/y.pdf", None, None)]


def test_many_rows_keep_their_order_and_bytes(removed):
    texts = [prose(n % 900, 800) for n in range(0, 3000, 2)]
    assert removed(texts) == {n: n % 450 for n in range(450, 1500)}


def test_an_empty_input_gives_empty_output(removed):
    assert removed([]) == {}


def test_existing_output_is_not_overwritten_unasked(simlib, saved, tmp_path):
    kept, rows = saved("out/kept.jsonl", "mine"), saved("in/rows.jsonl", [{"text": EN}])
    outcome = simlib("dedup", rows, "--out", "out")
    assert (outcome.status, "--overwrite" in outcome.err, kept.read_text()) == (2, True, "mine")
    assert simlib("dedup", "in", "--out", "in/clean").status == 2


def test_a_killed_run_leaves_no_results_and_the_next_clears_up(simlib, saved, tmp_path):
    command = [sys.executable, "-m", "simlib", "dedup", "-", "--out", tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write((json.dumps({"text": EN}) + "\n").encode() * 30_000)  # more than a pipe holds
        process.stdin.flush()
        process.kill()
    assert [path.name[:12] for path in (tmp_path / "out").iterdir()] == [".unfinished-"]
    assert simlib("dedup", saved("a.txt", EN), "--out", "out").status == 0
    assert not list((tmp_path / "out").glob(".*"))


def test_kept_rows_can_be_parquet_or_csv_in_which_formulas_stay_text(simlib, saved, tmp_path):
    rows = [{"id": 1, "text": "=1+1", "tags": ["a"], "n": -2}, {"id": "b", "text": f"{ZH}\n", "more": {}}]
    for form in ("parquet", "csv"):
        assert simlib("dedup", saved("rows.jsonl", [*rows, rows[0]]), "--out", form, "--format", form).status == 0
    assert pq.read_table(tmp_path / "parquet/kept.parquet").to_pydict() == {
        "id": ["1", "b"],
        "text": ["=1+1", f"{ZH}\n"],
        "tags": [["a"], None],
        "n": [-2, None],
        "more": [None, "{}"],
    }
    with (tmp_path / "csv/kept.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [["1", "'=1+1", '["a"]', "-2", ""], ["b", f"{ZH}\n", "", "", "{}"]]


def test_the_summary_counts_groups_and_shows_pairs_with_text_as_text(simlib, saved, written, tmp_path):
    texts = [prose(1), prose(1), f"{prose(1)} <script>", ZH, ZH, EN]
    outcome = simlib(
        "dedup", saved("rows.jsonl", [{"id": f"<b>{n}", "text": t} for n, t in enumerate(texts)]), "--out", "out"
    )
    [summary], page = written("summary.json"), (tmp_path / "out/summary.html").read_text("utf-8")
    assert "kept 3 and removed 3 (50%), in 2 groups" in outcome.out
    assert [(group["kept_id"], group["size"]) for group in summary["largest"]] == [("<b>0", 3), ("<b>3", 2)]
    assert [band["count"] for band in summary["spread"]] == [0, 0, 0, 0, 1, 2]
    assert ("&lt;<mark>script</mark>&gt;" in page, "<b>0" in page) == (True, False)


def test_with_no_paths_the_corpus_is_grouped_and_a_batch_is_cleaned_against_it(simlib, saved, written):
    simlib("ingest", saved("old.jsonl", [{"id": id, "text": EN} for id in "ab"]))
    [group] = simlib("dedup", "--json").rows
    assert (group["earliest_id"], [member["id"] for member in group["members"]]) == ("a", ["a", "b"])
    assert ("Nothing was removed" in simlib("dedup", "--out", "out").out, written("groups.jsonl")) == (True, [group])
    simlib("dedup", saved("new.jsonl", [{"text": EN}, {"text": ZH}]), "--against-corpus", "--out", "out", "--overwrite")
    assert (written("kept.jsonl"), written("removed.jsonl")[0]["kept_id"]) == ([{"text": ZH}], "a")
