"""Only the user's word makes two texts one document, and nothing that is given is lost."""

import pytest

from tests.samples import EN, ZH, prose
from tests.sites import Site, page
from tests.upgrades.dumps import raw

A, B, C = prose("a"), prose("b"), prose("c")


@pytest.fixture(autouse=True)
def store(url, monkeypatch):
    monkeypatch.setenv("SIMLIB_DATABASE_URL", url)


@pytest.fixture
def drop(simlib, tmp_path):
    (tmp_path / "drop").mkdir()
    simlib("sources", "add", "ours", "drop")
    return tmp_path / "drop"


def stored(simlib, *fields):
    return [tuple(row[field] for field in fields) for row in simlib("export").rows]


def matched(simlib):
    simlib("run")
    return sorted((m["copy"]["number"], m["source"]["number"]) for m in simlib("matches", "--json").rows)


def folders(simlib):
    return {name: count for name, count in simlib("run", "--json").rows[0]["stages"]["folders"].items() if count}


def test_rows_of_two_dropped_files_that_are_numbered_alike_are_separate_documents(simlib, saved, drop):
    saved("drop/mon.csv", f"id,text\n1,{A}\n2,{B}\n"), saved("drop/tue.csv", f"id,text\n1,{A} and more\n2,{B}\n")
    assert matched(simlib) == [(3, 1), (4, 2)]
    assert stored(simlib, "id", "collection", "version") == [("1", "ours", 1), ("2", "ours", 1)] * 2
    refused = simlib("delete", "1")
    assert (refused.status, "--id-scope" in refused.err, "tue.csv" in refused.err) == (2, True, True)
    assert simlib("delete", "1", "--id-scope", "drop/tue.csv").status == 0
    assert stored(simlib, "text") == [(A,), (B,), (B,)]


def test_a_dropped_row_is_not_its_own_source_and_its_namesake_is_one(simlib, saved, drop):
    saved("drop/mon.csv", f"id,text\n1,{A}\n"), saved("drop/tue.csv", f"id,text\n1,{A}\n")
    simlib("run")
    for flags in ((), ("--collection", "ours")):
        [report] = simlib("check", "drop/tue.csv", "--json", *flags).rows
        assert [source["id_scope"] for source in report["sources"]] == [str(drop / "mon.csv")]


def test_ids_that_are_said_to_be_stable_make_versions_across_files(simlib, saved):
    saved("drop/mon.csv", f"id,text\n1,{A}\n"), saved("drop/tue.csv", f"id,text\n1,{A} and more\n")
    simlib("sources", "add", "ours", "drop", "--stable-ids")
    assert (matched(simlib), stored(simlib, "id", "version")) == ([], [("1", 1), ("1", 2)])


def test_ids_that_only_look_like_paths_do_not_hide_a_copy(simlib, saved):
    for name in ("ours", "theirs"):
        simlib("ingest", saved(f"{name}.jsonl", [{"id": "/news/1.html", "text": A}]))
    assert matched(simlib) == [(2, 1)]


def test_one_text_with_no_id_and_other_details_is_another_document(simlib, saved):
    rows = [
        {"text": A, "title": "Rival", "published": "2024-08-09"},
        {"text": A, "title": "Ours", "published": "2024-08-01"},
    ]
    added = [simlib("ingest", saved("in.jsonl", [row]), "--json").rows[0]["added"] for row in (*rows, rows[0])]
    simlib("run")
    [match] = simlib("matches", "--json").rows
    assert (added, match["copy"]["title"], match["source"]["title"], match["score"]) == ([1, 1, 0], "Rival", "Ours", 1)


def test_a_new_text_under_a_deleted_name_is_stored_and_the_deleted_one_is_counted(simlib, saved, drop):
    saved("drop/essay.txt", A), saved("drop/rows.jsonl", [{"id": 1, "text": B}, {"id": 2, "text": C}])
    simlib("run"), simlib("delete", "--collection", "ours")
    saved("drop/essay.txt", EN), saved("drop/rows.jsonl", [{"id": 1, "text": ZH}, {"id": 2, "text": C}])
    assert (folders(simlib), stored(simlib, "text")) == ({"stored": 2, "deleted": 1}, [(EN,), (ZH,)])


@pytest.mark.parametrize("flags", [(), ("--replace",)])
def test_a_corrected_date_is_stored_and_counted(simlib, saved, flags):
    simlib("ingest", saved("in.jsonl", [{"id": 1, "text": A, "published": "2024-08-09"}, {"id": 2, "text": B}]))
    saved("in.jsonl", [{"id": 1, "text": A, "published": "2024-08-01"}, {"id": 2, "text": B}])
    assert simlib("ingest", "in.jsonl", *flags).out == "Added 0 documents; 1 updated; 1 unchanged.\n"
    assert stored(simlib, "published", "version") == [("2024-08-01", 1), (None, 1)]
    assert simlib("ingest", "in.jsonl", *flags).out == "Added 0 documents; 2 unchanged.\n"


def test_a_detail_that_is_left_out_stays_unless_the_row_replaces_it(simlib, saved):
    simlib("ingest", saved("in.jsonl", [{"id": 1, "text": A, "title": "Kept"}]))
    simlib("ingest", saved("in.jsonl", [{"id": 1, "text": A, "author": "Li"}]))
    assert stored(simlib, "title", "author") == [("Kept", "Li")]
    simlib("ingest", "in.jsonl", "--replace")
    assert stored(simlib, "title", "author") == [(None, "Li")]


def test_of_a_row_that_comes_twice_the_last_details_hold_in_every_run(simlib, saved):
    saved("in.jsonl", [{"id": 1, "text": A, "title": title} for title in ("Draft", "Final")])
    assert [simlib("ingest", "in.jsonl", "--json").rows[0]["updated"] for _ in range(2)] == [1, 0]
    assert stored(simlib, "title") == [("Final",)]


def test_a_text_that_comes_back_is_the_current_version_also_after_an_export(simlib, saved, other_url, monkeypatch):
    done = [simlib("ingest", saved("in.jsonl", [{"id": 1, "text": text}]), "--json").rows[0] for text in (A, B, A, A)]
    assert [(each["new_versions"], each["unchanged"]) for each in done] == [(0, 0), (1, 0), (1, 0), (0, 1)]
    assert stored(simlib, "text", "version") == [(B, 2), (A, 3)]
    saved("export.jsonl", simlib("export").out)
    monkeypatch.setenv("SIMLIB_DATABASE_URL", other_url)
    simlib("ingest", "export.jsonl", "--collection-column", "collection")
    assert stored(simlib, "text", "version") == [(B, 1), (A, 2)]


def test_a_page_that_changes_back_or_corrects_its_date_is_followed(simlib):
    def dated(text, date):
        return page(text, head=f'<meta property="article:published_time" content="{date}">')

    with Site() as site:
        for text, date in (
            (A, "2020-05-09"),
            (B, "2020-05-09"),
            (A, "2020-05-09"),
            (A, "2020-05-01"),
            (A, "2099-01-01"),
        ):
            site.routes["/a"] = dated(text, date)
            simlib("crawl", f"{site.url}/a", "--delay", 0, "--afresh")
    assert stored(simlib, "text", "version", "published") == [(B, 2, "2020-05-09"), (A, 3, "2020-05-01")]


def test_an_export_keeps_first_seen_times_and_which_file_a_row_came_in(simlib, saved, drop, other_url, monkeypatch):
    saved("drop/mon.csv", f"id,text,first_seen\n1,{A},2020-01-01T10:00Z\n")
    saved("drop/tue.csv", f"id,text,published\n1,{A},2021-01-01 09:00\n")
    assert matched(simlib) == [(2, 1)]
    saved("export.jsonl", exported := simlib("export").out)
    assert simlib("ingest", "export.jsonl", "--collection-column", "collection").out.endswith("; 2 unchanged.\n")
    monkeypatch.setenv("SIMLIB_DATABASE_URL", other_url)
    simlib("ingest", "export.jsonl", "--collection-column", "collection")
    assert (simlib("export").out, matched(simlib)) == (exported, [(2, 1)])


def test_a_link_out_of_a_drop_folder_is_set_aside(simlib, saved, drop):
    secret = saved("private/secret.txt", A)
    (drop / "file.txt").symlink_to(secret), (drop / "folder").symlink_to(secret.parent)
    (drop / "inside.txt").symlink_to(saved("drop/.kept.txt", B))
    assert (simlib("run").status, stored(simlib, "text")) == (3, [(B,)])
    aside = sorted((row["name"], row["reason"]) for row in simlib("set-aside", "--json").rows)
    assert aside == [(str(drop / name), "it is a link that leads out of its folder") for name in ("file.txt", "folder")]


def test_every_file_of_a_folder_is_checked_or_named(simlib, saved, drop):
    saved("drop/a.txt", A), saved("drop/b.txt", B)
    others = [saved(f"drop/{name}", "print(1)").name for name in ("photo.jpg", "one.py", "two.py")]
    simlib("run")
    for outcome in (simlib("compare", "drop"), simlib("check", "drop")):
        assert (outcome.status, [name for name in others if name not in outcome.err]) == (3, [])
    assert len(simlib("set-aside", "--json").rows) == 3
    ingested = simlib("ingest", "drop")
    assert (ingested.status, "one.py: was passed over" in ingested.err, "2 more" in ingested.err) == (0, True, True)


def test_a_source_whose_id_another_has_is_left_out_by_its_full_name(simlib, saved):
    simlib("ingest", saved("mon.csv", f"id,text\n1,{A}\n"), saved("tue.csv", f"id,text\n1,{B}\n"))
    saved("draft.txt", f"{A}\n\n{B}")
    refused = simlib("check", "draft.txt", "--exclude-source", 1)
    assert (refused.status, "mon.csv:1" in refused.err) == (2, True)
    [report] = simlib("check", "draft.txt", "--exclude-source", "mon.csv:1", "--json").rows
    assert [source["passages"][0]["text"] for source in report["sources"]] == [B]


def test_a_page_with_other_parameters_can_be_a_source(simlib):
    with Site({"/path": page(A)}) as site:
        simlib("crawl", f"{site.url}/path?id=7", "--delay", 0)
        [report] = simlib("check", f"{site.url}/path", "--json").rows
    assert [source["id"] for source in report["sources"]] == [f"{site.url}/path?id=7"]


def test_split_makes_documents_of_versions_and_keeps_their_marks(simlib, saved):
    simlib("ingest", saved("in.jsonl", [{"id": 1, "text": A}, {"id": 1, "text": f"{A} more"}, {"id": 2, "text": A}]))
    assert matched(simlib) == [(3, 1)]
    simlib("matches", "--confirm", "3:1")
    assert simlib("split", 1).out == "Split off 1 older version.\n"
    assert (matched(simlib), stored(simlib, "id", "version")) == ([(2, 1), (3, 1)], [(1, 1), (1, 1), (2, 1)])
    assert [match["copy"]["number"] for match in simlib("matches", "--review", "confirmed", "--json").rows] == [3]
    assert simlib("doctor").status == 0


def test_rows_that_the_first_release_stored_or_deleted_are_known_when_their_file_changes(simlib, saved, url):
    rows = [{"id": 1, "text": A}, {"id": 2, "text": B}, {"text": C}]
    simlib("sources", "add", "ours", saved("drop/rows.jsonl", rows).parent, "--stable-ids")
    simlib("run"), simlib("delete", 2)
    simlib("sources", "add", "ours", "drop", "--replace")
    with raw(url) as cursor:  # as that release, and then the migration, leave a store
        cursor.execute("UPDATE documents SET title = 'Titled' WHERE number = 3")
        cursor.execute("DELETE FROM deleted_texts")
        cursor.execute("INSERT INTO legacy_files SELECT number FROM dropped_files")
        cursor.execute("UPDATE counters SET value = 3 WHERE name = 'legacy_document'")
    saved("drop/rows.jsonl", [*rows[:2], {"text": C, "title": "Titled"}, {"id": 3, "text": EN}])
    assert folders(simlib) == {"stored": 1, "unchanged": 2, "unread": 1}
    assert stored(simlib, "text") == [(A,), (C,), (EN,)]
    assert "line 2" in simlib("set-aside").out
    assert simlib("check", "drop/rows.jsonl", "--collection", "ours", "--json").rows[2]["sources"] == []
