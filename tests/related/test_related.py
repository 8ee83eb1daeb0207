import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from simlib import Corpus, SimlibError
from simlib.progress import no_progress
from simlib.related import candidates, keyword_index
from simlib.related.keys import level_keys
from simlib.related.keyword_index import KeywordIndex
from simlib.store import merging
from tests.samples import EN, TRADITIONAL, ZH, prose, words


def story(subject, telling, length=80):
    """One of many reports on a subject: half of its words are the subject's, and half the language's."""
    chance = random.Random(f"{subject} {telling}")
    own, common = (chance.choices(words(seed, 60), 1 / np.arange(1, 61), k=length // 2) for seed in (subject, "all"))
    return " ".join(own + common)


def stories(subjects, tellings):
    return [{"id": f"{s}-{t}", "text": story(s, t)} for t in range(tellings) for s in range(subjects)]


def ids(answer):
    return [relative.id for relative in answer.related]


def counted(corpus):
    index = KeywordIndex(corpus.database)
    with corpus.database.reading():
        return index.frequencies().documents, sum(segment.postings for segment in index.segments())


def test_the_first_ten_and_their_scores_are_those_of_an_exhaustive_search(corpus):
    rows = stories(20, 15)
    corpus.ingest(rows)
    vectors, agreeing = TfidfVectorizer().fit_transform(row["text"] for row in rows), []
    for at, answer in enumerate(corpus.related_all(rows[:20])):
        cosines = dict(zip((row["id"] for row in rows), (vectors @ vectors[at].T).toarray()[:, 0], strict=True))
        del cosines[answer.id]
        assert [each.score for each in answer.related] == pytest.approx([cosines[id] for id in ids(answer)], abs=1e-3)
        assert (answer.status, answer.searched, len(answer.related)) == ("checked", 299, 10)
        agreeing += [id in ids(answer) for id in sorted(cosines, key=cosines.get)[-10:]]
    assert np.mean(agreeing) >= 0.95


def test_a_level_gives_the_documents_with_the_same_first_keywords_and_fewer_as_it_grows(corpus):
    def text(shared, seed):
        ranked = words("own", 14)[:shared] + words(seed, 14)[shared:]
        return " ".join(word for rank, word in enumerate(ranked) for _ in range(15 - rank))

    corpus.ingest([{"id": shared, "text": text(shared, shared)} for shared in (0, 1, 5, 14)])
    for level, expected in ((1, [14, 5, 1]), (2, [14, 5]), (5, [14, 5]), (6, [14]), (14, [14])):
        answer = corpus.related(text(14, 0), level=level)
        assert ids(answer) == [each.level for each in answer.related] == expected


def test_a_paragraph_is_found_inside_another_subjects_article_with_its_offsets(corpus):
    source, draft = f"😀 {prose(1, 300)}.\n\n{ZH}\n{prose(2)}", f"{prose(3)}.\n{TRADITIONAL}"
    corpus.ingest([{"id": "digest", "text": source, "title": "Digest", "url": "https://example.org/1"}, prose(4)])
    for text in (draft, TRADITIONAL):
        [found] = corpus.related(text, level=8).related
        [pair] = found.paragraphs
        assert (found.title, found.url, found.article_level) == ("Digest", "https://example.org/1", 0)
        assert text[pair.start : pair.end] == pair.text == TRADITIONAL[:-1]
        assert source[pair.source_start : pair.source_end] == pair.source_text == ZH[:-1]
        assert "图书馆" in pair.keywords and pair.level == found.level == len(pair.keywords)


def test_a_level_finds_the_same_documents_however_the_corpus_grows(corpus):
    text = prose(1, 30)
    corpus.ingest([{"id": "early", "text": text}])
    first = corpus.related(text, level=14)
    corpus.ingest([" ".join(first.keywords[:7] + words(n, 40) * 2) for n in range(2, 60)])
    corpus.ingest([{"id": "late", "text": text}])
    later = corpus.related(text, level=14)
    assert (later.keywords, ids(later)) == (first.keywords, ["early", "late"])


def test_a_document_is_not_related_to_itself_but_its_copy_is(corpus):
    corpus.ingest([{"id": 1, "text": EN}, {"id": 2, "text": EN}])
    assert [(each.id, each.score) for each in corpus.related({"id": 1, "text": EN}).related] == [(2, 1)]


def test_words_like_the_relate_nothing(corpus):
    corpus.ingest(["The wheat of the 1987."])
    answer = corpus.related("The violin of the 1987.")
    assert (answer.status, answer.related) == ("checked", [])


def test_what_cannot_be_searched_says_why(corpus):
    assert "no other document" in corpus.related(EN).reason
    corpus.ingest([EN, "", "的"])
    for text, level, reason in (
        ("", None, "no keywords"),
        ("Of the 1987.", None, "no keywords"),
        ("flour", 2, "try 1"),
    ):
        answer = corpus.related(text, level=level)
        assert answer.status == "unchecked" and reason in answer.reason
    for wrong in ({"level": 0}, {"level": 15}, {"limit": 0}):
        with pytest.raises(SimlibError, match="is a number of"):
            corpus.related(EN, **wrong)


def test_ingest_leaves_keywords_pending_and_related_finishes_them(corpus):
    corpus.ingest([{"id": 1, "text": story(1, 1)}])
    corpus.related(EN)
    corpus.ingest([{"id": 2, "text": story(1, 2)}])
    assert counted(corpus)[0] == 1
    assert ids(corpus.related(story(1, 2))) == [2, 1]
    assert counted(corpus)[0] == 2


def test_merged_segments_answer_as_one_batch_does(corpus, monkeypatch):
    monkeypatch.setattr(merging, "SLICE_POSTINGS", 64)
    rows = stories(3, 4)
    corpus.ingest(rows)
    index = KeywordIndex(corpus.database)
    index.batch_bytes = 1
    index.catch_up(no_progress)
    with corpus.database.reading():
        assert len(index.segments()) < merging.FAN_IN
    with Corpus.open("sqlite:///:memory:") as at_once:
        at_once.ingest(rows)
        for level in (None, 1):
            assert list(corpus.related_all(rows, level=level)) == list(at_once.related_all(rows, level=level))
        assert counted(corpus) == counted(at_once)


def test_two_runs_at_once_index_each_document_once(url, corpus):
    corpus.ingest(stories(5, 5))

    def ask(_):
        with Corpus.open(url) as own:
            return own.related(story(1, 9))

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(ask, range(2))
    assert first == second and counted(corpus)[0] == 25


def test_a_common_keywords_later_holders_are_found(corpus, monkeypatch):
    monkeypatch.setattr(keyword_index, "CAP", 2)
    corpus.ingest(
        [{"id": n, "text": f"wheat wheat wheat {prose(n, 1)}"} for n in range(20)] + [{"id": "last", "text": "wheat"}]
    )
    assert ids(corpus.related("wheat violin", limit=1)) == ["last"]
    assert len(corpus.related("wheat", level=1, limit=50).related) == 21


def test_a_level_with_more_holders_than_candidates_gives_the_nearest(corpus, monkeypatch):
    monkeypatch.setattr(candidates, "SPARE", 0)
    corpus.ingest(
        [{"id": n, "text": "zqzqz " * 4 + prose(n, 9)} for n in range(30)] + [{"id": "no", "text": prose(25, 9)}]
    )
    assert ids(corpus.related("zqzqz zqzqz " + prose(25, 9), level=1, limit=1)) == [25]


def test_a_stray_holder_of_a_key_takes_no_place_within_the_limit(corpus):
    text = f"{prose(1, 20)}.\n{prose(2, 200)}"
    corpus.ingest([{"id": "stray", "text": prose(2, 100) * 2 + " zqzqz" * 9}, {"id": "true", "text": prose(1, 20)}])
    index = KeywordIndex(corpus.database)
    with corpus.database.writing():
        index.add(level_keys(index.find_keywords([text.encode()]).units.keys), np.array([1]))
    assert ids(corpus.related(text, limit=1)) == ["stray"]
    assert ids(corpus.related(text, level=14, limit=1)) == ["true"]


def test_deleted_documents_vanish_and_hide_no_others(corpus, monkeypatch):
    monkeypatch.setattr(keyword_index, "CAP", 2)
    monkeypatch.setattr(candidates, "DECISIVE_VOTE", 1)
    corpus.ingest([{"id": n, "text": EN} for n in range(3)] + stories(4, 4))
    assert ids(corpus.related(EN)) == [0, 1, 2]
    corpus.delete(0, 1)
    assert ids(corpus.related(EN)) == ids(corpus.related(EN, level=3)) == [2]


def test_after_many_deletions_scores_are_those_of_a_corpus_that_never_had_them(corpus):
    rows = stories(2, 4)
    corpus.ingest(rows)
    corpus.related(EN)
    corpus.delete(*(row["id"] for row in rows[:4]))
    with Corpus.open("sqlite:///:memory:") as fresh:
        fresh.ingest(rows[4:])
        assert corpus.related(story(0, 9)) == fresh.related(story(0, 9))
    corpus.delete(collection="default")
    with corpus.database.reading():
        assert not corpus.database.blobs("keyword_frequencies")


def test_the_corpus_remembers_a_dictionary_and_another_one_rebuilds_the_index(url, corpus, tmp_path):
    corpus.ingest([{"id": 1, "text": ZH}])
    plain = corpus.related(ZH)
    (path := tmp_path / "words.txt").write_text("安静书房\n", "utf-8")
    own = corpus.related(ZH, dictionary=path)
    assert "安静书房" in own.related[0].keywords and "安静书房" not in plain.keywords
    with Corpus.open(url) as reopened:
        assert reopened.related(ZH, level=len(own.keywords)).related[0].score == 1
        assert reopened.related(ZH) == own and counted(reopened)[0] == 1
    path.write_text("")
    assert corpus.related(ZH, dictionary=path) == plain
