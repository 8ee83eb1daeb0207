from simlib import dedup
from tests.samples import prose, words

A, B, C = (" ".join(words("chain", 116)[start : start + 100]) for start in (0, 8, 16))


def row(id, text, year=None):
    return {"id": id, "text": text, "published": year and f"{year}-01-01"}


def groups(corpus, **options):
    return {group.group: [member.id for member in group.members] for group in corpus.groups(**options)}


def test_groups_keep_their_ids_and_revise_their_earliest(corpus):
    corpus.ingest([row("a", prose(1), 2020), row("b", prose(1), 2021), row("x", prose(2), 2020)])
    [(first, members)] = groups(corpus).items()
    assert members == ["a", "b"]
    corpus.ingest([row("y", prose(2), 2022), row("old", f"{prose(1)} end", 2010)])
    found = {group.earliest_id: group for group in corpus.groups()}
    assert (found["old"].group, found["old"].order_uncertain, found["x"].order_uncertain) == (first, True, False)
    assert [(member.id, member.similarity) for member in found["old"].members] == [
        ("old", 1),
        ("a", 56 / 57),
        ("b", 56 / 57),
    ]
    assert (len(found), corpus.status().documents) == (2, 5)


def test_every_member_meets_the_threshold_against_the_earliest(corpus):
    corpus.ingest([row("b", B, 2020), row("c", C, 2021)])
    [number] = groups(corpus)
    corpus.ingest([row("a", A, 2019)])
    assert groups(corpus) == {number: ["a", "b"]}


def test_a_group_outlives_its_earliest_and_ends_with_its_last_pair(corpus):
    corpus.ingest(row(n, prose(1), 2000 + n) for n in range(3))
    [number] = groups(corpus)
    corpus.delete(0)
    assert groups(corpus) == {number: [1, 2]}
    corpus.delete(2)
    assert groups(corpus) == {}


def test_grouping_day_by_day_equals_grouping_at_once_and_touches_only_what_is_new(corpus):
    rows = [row(n, f"{prose(n % 17, 100)} day{n}", 1990 + n * 7 % 30) for n in range(60)]
    for day in range(0, 60, 6):
        corpus.ingest(rows[day : day + 6])
        assert corpus.database.run("count_pending", stage="duplicates") == [(6 if day else 0,)]
        found = list(corpus.groups())
    pairs = {(member.id, group.earliest_id) for group in found for member in group.members[1:]}
    assert pairs == {(removal.id, removal.kept_id) for removal in dedup(rows).removed}


def test_another_threshold_regroups(corpus):
    corpus.ingest([row("a", A), row("b", B), row("c", C)])
    [number] = groups(corpus)
    assert groups(corpus, threshold=0.7) == {number: ["a", "b", "c"]}


def test_against_the_corpus_removes_only_from_the_batch(corpus):
    corpus.ingest([row("s1", prose(1), 2024), row("s2", prose(1), 2023), row("same", prose(4))], collection="c")
    batch = [row("n1", prose(1), 2000), row("n2", prose(2)), row("n3", prose(2)), row("same", prose(4))]
    result = dedup(batch, against=corpus, collection="c")
    assert [(each.id, each.kept_id) for each in result.removed] == [("n1", "s2"), ("n3", "n2")]
    assert (result.kept, corpus.status().documents) == ([batch[1], batch[3]], 3)


def test_a_stored_copy_is_found_when_the_earliest_of_many_are_deleted(corpus):
    corpus.ingest([*(row(n, prose(1)) for n in range(70)), *(row(-n, prose(-n)) for n in range(1, 300))])
    assert len(groups(corpus)) == 1
    corpus.delete(*range(69))
    assert [removal.kept_id for removal in dedup([row("new", prose(1))], against=corpus).removed] == [69]
