import itertools
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlib import compare
from simlib.align.chains import find_chains, index_stems
from simlib.align.queries import build_queries
from simlib.text.terms import look_up_terms, stem_tokens
from simlib.text.tokens import tokenize
from tests.samples import ids, passages, prose, words

SOURCE = (
    "The lighthouse keeper climbed the spiral stairs every evening to trim the wick and polish the lens. "
    "During storms he slept beside the lamp, because the salt spray could crack the glass within an hour. "
    "Supplies arrived by rowing boat once a fortnight, and he recorded each barrel of oil in a leather ledger."
)
REWORDED = (
    "Each evening, the keeper of the lighthouse would climb its spiral staircase, polishing lenses and trimming wicks. "
    "Salt spray was able to crack glass in under an hour. So he would sleep next to his lamp when it stormed. "
    "A leather ledger held his record of the oil barrels, which a boat supplied fortnightly."
)
SAME_SUBJECT = (
    "Few people today would want to be a lighthouse keeper. Automation reached the last station decades ago, and the "
    "lamp now runs on solar panels instead of oil. Tourists who arrive by boat may rent the cottage, storms permitting."
)
SOURCE_ZH = (
    "灯塔看守人每天傍晚都要爬上螺旋楼梯，修剪灯芯并擦亮透镜。遇到暴风雨的夜晚，他就睡在油灯旁边，"
    "因为带盐的浪花不到一个小时就能让玻璃开裂。补给每两周由小船运来一次，他把每一桶煤油都记在皮面账本里。"
)
REWORDED_ZH = (
    "每到傍晚，看守灯塔的人便沿螺旋形的楼梯爬上去，把透镜擦亮，再将灯芯修剪好。含盐的浪花一小时内便会使玻璃裂开，"
    "所以暴风雨之夜他总在油灯旁入睡。小船两周送一次补给，每桶煤油他都会用皮面的账本记下。"
)
SAME_SUBJECT_ZH = (
    "如今已经很少有人愿意去当灯塔看守人了。几十年前最后一座灯塔实现了自动化，太阳能取代了煤油。"
    "坐小船来的游客可以租住岛上的石屋。"
)
PAIRS = [(REWORDED, SOURCE), (REWORDED_ZH, SOURCE_ZH)]


@pytest.mark.parametrize(("reworded", "source"), PAIRS)
def test_sentences_that_are_reworded_split_and_turned_round_are_found_in_a_corpus(corpus, reworded, source):
    corpus.ingest([{"id": "log", "text": f"{prose(1)}. {source} {prose(2)}"}, SAME_SUBJECT, SAME_SUBJECT_ZH])
    report = corpus.check(reworded)
    assert ids(report) == ["log"] and report.shares["paraphrased"] > 0.6
    assert all(passage.source_text in source for passage in passages(report))


@pytest.mark.parametrize(("text", "source"), [(SAME_SUBJECT, SOURCE), (SAME_SUBJECT_ZH, SOURCE_ZH)])
def test_a_text_on_the_same_subject_is_not_a_rewording(text, source):
    assert compare(text, source).score == 0


def test_the_writers_own_text_around_a_rewording_stays_unmarked():
    found = passages(compare(f"{prose(1)}. {REWORDED} {SAME_SUBJECT}", SOURCE))
    assert found and all(passage.text in REWORDED for passage in found)


def test_a_copied_sentence_among_reworded_ones_keeps_its_kind():
    copied = SOURCE.split(". ")[1]
    report = compare(REWORDED.replace("Salt spray was", f"{copied}. Salt spray was"), SOURCE)
    assert [passage.text for passage in passages(report) if passage.kind == "verbatim"] == [copied]
    assert sum(report.shares.values()) == pytest.approx(report.score) and len(report.shares) > 1


def test_one_shared_quotation_and_name_are_not_a_rewording():
    said = '"Our nets came back empty all winter," Ottoline Brackwater said.'
    a = f"Prices at the quay doubled in March. {said} Restaurants have changed their menus."
    b = f"The ministry will review quotas next year. {said} Two boats are up for sale."
    assert "paraphrased" not in compare(a, b).shares


def test_two_reports_on_one_form_with_other_figures_are_not_a_rewording():
    form = "{} said quarterly profit rose to {} million from {} million, as sales reached {} million at its {} shops."
    assert compare(form.format("Alderwick", 41, 37, 512, 88), form.format("Bexmoor", 19, 12, 230, 64)).score == 0


def test_a_rewording_of_a_much_reprinted_article_is_found(corpus):
    article = ". ".join(prose(seed, 12) for seed in range(25))
    corpus.ingest({"id": number, "text": f"{article}. {prose(100 + number, 5)}"} for number in range(40))
    kept = article.split()
    reworded = " ".join(f"{kept[at]} of {kept[at + 1]} {kept[at + 3]} and {kept[at + 2]}" for at in range(0, 296, 4))
    assert corpus.check(reworded).shares["paraphrased"] > 0.9


def test_no_reworded_passage_covers_what_is_left_out():
    text = REWORDED.replace("Salt spray was able", '"Salt spray" was able')
    report = compare(text, SOURCE, exclude=["quotations"])
    assert report.score > 0.5 and not any("Salt" in passage.text for passage in passages(report))


def shaken(seed):
    """A text, and the same with words dropped, added and swapped."""
    chance = random.Random(seed)
    source = chance.choices([*words(seed, chance.randint(2, 90)), "the", "of", "图书", "馆。", "7", "end."], k=150)
    text = [word if chance.random() < 0.7 else f"{prose(chance.random(), 1)}" for word in source]
    for at in chance.sample(range(147), 30):
        text[at], text[at + 2] = text[at + 2], text[at]
    return " ".join(text), " ".join(source)


@given(st.integers(0, 999))
def test_links_rise_through_the_document_and_join_equal_terms(language, seed):
    text, source = (tokenize([each.encode()], language.folding) for each in shaken(seed))
    none = np.zeros(len(text.tokens.hashes), np.bool_)
    query, stems = build_queries(text, none, none, none, language.table), stem_tokens(source.tokens, language.table)
    assert (stems == look_up_terms(source.tokens, language.table).stems).all()
    links = find_chains(query, 0, len(none), index_stems(stems))
    assert (np.diff(links.tokens) > 0).all() and links.opens[:1].all()
    assert (query.terms.stems[links.tokens] == stems[links.positions]).all()
    assert all(gains.sum() > 0 for gains in np.split(links.gains, np.flatnonzero(links.opens))[1:])


@given(st.integers(0, 999))
def test_passages_of_all_kinds_are_in_order_and_never_overlap(seed):
    text, source = shaken(seed)
    found = passages(compare(text, source))
    assert all(a.end <= b.start for a, b in itertools.pairwise(found))
    assert all(
        p.text == text[p.start : p.end] and p.source_text == source[p.source_start : p.source_end] for p in found
    )
