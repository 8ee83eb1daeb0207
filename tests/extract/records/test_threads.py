# ruff: noqa: E501
import json
import random
import re

import pytest

from simlib.extract.records import find_records
from simlib.extract.records.dom import MAX_DEPTH, MAX_ELEMENTS
from simlib.extract.records.tree_similarity import OPTIONAL_COST, are_alike, similarity
from tests.extract.records.threads import (
    ARTICLE,
    FORUMS,
    HAN_FORUM,
    HAN_NAMES,
    HAN_TEXTS,
    MARKS,
    NAMES,
    NOW,
    TEASERS,
    TEXTS,
    blog,
    comment,
    filled,
    forum,
    page,
    shop,
)


def found(html, *fields, **options):
    rows = [tuple(getattr(record, name) for name in fields) for record in find_records(html, now=NOW, **options)]
    return [row[0] for row in rows] if len(fields) == 1 else rows


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize("style", FORUMS)
def test_a_forum_gives_each_post_with_its_author_and_date(style, count):
    expected = [(NAMES[n], f"2024-05-{11 + n}T10:30:00-00:00", TEXTS[n], None, None, None) for n in range(count)]
    assert found(forum(style, count), "author", "published", "text", "title", "rating", "parent") == expected


def test_a_chinese_forum_keeps_its_times_as_written_and_its_ranks_are_no_ratings():
    expected = [(HAN_NAMES[n], f"2024-05-{11 + n}T10:30:00-00:00", HAN_TEXTS[n], None) for n in range(5)]
    assert found(page(filled(HAN_FORUM, 5, HAN_NAMES, HAN_TEXTS)), "author", "published", "text", "rating") == expected


def test_nested_replies_are_records_that_know_their_parents():
    html = blog(comment(0, comment(1, comment(2)) + comment(3)) + comment(4))
    expected = [(TEXTS[n], NAMES[n], f"comment-{9100 + n}", parent) for n, parent in enumerate([None, 0, 1, 0, None])]
    assert found(html, "text", "author", "anchor", "parent") == expected


def test_replies_in_a_template_of_their_own_are_records():
    reply = '<div class="sub-reply"><a class="user" href="/u/{posts}">{name}</a><span class="words">{text}</span><i>{n}天前</i></div>'
    post = '<div class="comment"><a class="user" href="/u/{posts}">{name}</a><p class="says">{text}</p><em>2024-05-{day}</em>@</div>'
    posts = filled(post, 3).replace("@", f"<div>{filled(reply, 2, HAN_NAMES, HAN_TEXTS)}</div>", 1).replace("@", "")
    assert found(page(posts), "text", "parent") == [
        (TEXTS[0], None),
        (HAN_TEXTS[0], 0),
        (HAN_TEXTS[1], 0),
        (TEXTS[1], None),
        (TEXTS[2], None),
    ]


def test_a_page_s_only_comment_is_found_and_its_article_is_not():
    assert found(blog(comment(1)), "author", "text", "published") == [(NAMES[1], TEXTS[1], "2024-05-12T08:30:00+00:00")]


def test_a_thread_that_nobody_answered_gives_its_post():
    assert found(forum("profile beside the post", 1), "author", "text") == [(NAMES[0], TEXTS[0])]


def test_an_opening_post_in_its_own_template_is_the_first_record():
    opening = f"""<section class="lead"><h1>Help</h1><div class="rich">{HAN_TEXTS[0]}</div>
        <p><a class="user" href="/u/1">{HAN_NAMES[0]}</a> <span class="at">May 2, 2024</span></p></section>"""
    post = '<li><a class="user" href="/u/{posts}">{name}</a><span class="at">May {day}, 2024</span><div class="rich">{text}</div></li>'
    assert found(page(f"{opening}<ul>{filled(post)}</ul>"), "author") == [HAN_NAMES[0], *NAMES]


def test_a_text_that_many_have_pasted_is_kept_each_time():
    for text in (TEXTS[0], "Great"):
        assert found(blog("".join(comment(n, text=text) for n in range(5))), "text") == [text] * 5


def test_one_writer_s_thread_keeps_its_author():
    assert found(page(filled(FORUMS["profile beside the post"], names=["quince"] * 5)), "author") == ["quince"] * 5


def test_comments_without_dates_are_found_where_the_markup_names_them():
    post = '<div class="comment"><span class="author">{name}</span><p>{text}</p></div>'
    assert found(page(ARTICLE + filled(post)), "author", "text") == list(zip(NAMES, TEXTS, strict=True))


def test_a_guest_whose_name_has_no_link_is_named():
    html = re.sub(r'<a href="member\?u=77">(\w+)</a>', r"<span>\1</span>", forum("profile beside the post"))
    assert found(html, "author") == NAMES


@pytest.mark.parametrize(
    ("quote", "expected"),
    [
        (f"<blockquote>{TEXTS[0]}</blockquote>", [TEXTS[0]]),
        (
            "<blockquote><cite>Ida wrote:</cite><p>On the page before.</p></blockquote>",
            ["Ida wrote:\n\nOn the page before."],
        ),
        (f"<p>&gt; {TEXTS[0]}</p>", [f"> {TEXTS[0]}"]),
        ("<blockquote>Man shall not live by bread alone.</blockquote>", []),
        (f"<div>{TEXTS[0]}</div>", []),
    ],
)
def test_only_what_is_set_as_a_quotation_of_a_post_is_quoted(quote, expected):
    texts = [TEXTS[0], quote + TEXTS[1], *TEXTS[2:]]
    record = find_records(page(filled(FORUMS["profile beside the post"], texts=texts)))[1]
    assert record.quoted == expected
    assert record.text.endswith(TEXTS[1]) and all(part in record.text for part in expected)


@pytest.mark.parametrize("signature", ["<br>_________________<br>Rye or die", "<div>Rye or die</div>"])
def test_an_unmarked_signature_is_left_out(signature):
    texts = [text + signature * (n % 2) for n, text in enumerate(TEXTS)]
    html = page(
        filled(FORUMS["generated class names"].replace("<span>{text}</span>", "{text}"), 5, [*NAMES[:2]] * 3, texts)
    )
    assert found(html, "text") == TEXTS


def test_paragraphs_and_code_keep_their_lines_and_hidden_text_is_left_out():
    text = 'One.<br>Two.</p><p>Three<span class="gone">junk</span>.</p><pre>a\nb</pre><p>'
    html = blog(comment(0) + comment(1, text=text) + comment(2)).replace(
        "</head>", "<style>.gone{display:none}</style></head>"
    )
    assert found(html, "text")[1] == "One.\nTwo.\n\nThree.\n\na\nb"


def test_comments_in_a_closed_tab_are_found():
    assert found(page(f'<div style="display:none">{filled(FORUMS["byline below"])}</div>'), "text") == TEXTS


def test_a_browser_s_measures_replace_the_estimates():
    text = 'Shown<span data-simlib-box="0 0 0 0 16 400 0"> and not</span>'
    html = blog(comment(0) + comment(1, text=text))
    assert (found(html, "text")[1], found(html, "text", measured=True)[1]) == ("Shown and not", "Shown")


@pytest.mark.parametrize(
    "rating_of",
    [
        lambda mark: f"<span>{mark}.0 out of 5 stars</span>",
        lambda mark: f"<span>{'★' * mark}{'☆' * (5 - mark)}</span>",
        lambda mark: f'<img src="s.png" alt="Rated {mark} out of 5">',
        lambda mark: f'<span class="stars stars-{mark}0"></span>',
        lambda mark: f'<div class="rating"><div style="width: {20 * mark}%"></div></div>',
        lambda mark: (
            "<span>" + '<i class="fa fa-star"></i>' * mark + '<i class="fa fa-star-o"></i>' * (5 - mark) + "</span>"
        ),
        lambda mark: '<div class="stars">' + '<svg class="on"></svg>' * mark + "<svg></svg>" * (5 - mark) + "</div>",
        lambda mark: (
            "<div>"
            + '<span class="star filled">★</span>' * mark
            + '<span class="star">★</span>' * (5 - mark)
            + "</div>"
        ),
        lambda mark: f'<div data-rating="{mark}"></div>',
        lambda mark: f'<p itemprop="reviewRating"><meta itemprop="ratingValue" content="{mark}"></p>',
        lambda mark: f"<span>评分：{mark}</span>",
        lambda mark: f"<ul><li>Taste <b>3/5</b></li><li>Price <b>2/5</b></li><li>Overall <b>{mark}/5</b></li></ul>",
    ],
)
def test_a_review_has_its_title_and_rating_however_that_is_drawn(rating_of):
    expected = [(f"Batch number {n + 1} of my loaves", NAMES[n], TEXTS[n], MARKS[n], 5) for n in range(5)]
    assert found(shop(rating_of), "title", "author", "text", "rating", "rating_scale") == expected


def test_a_rating_keeps_the_page_s_own_scale():
    assert found(shop(lambda mark: f"<b>{mark + 4},5</b>"), "rating", "rating_scale") == [(m + 4.5, 10) for m in MARKS]


def test_of_several_marks_the_average_is_the_rating():
    def marks(mark):
        return f"<p><i>{mark + 4}</i><i>{mark + 3}</i><i>{mark + 1}</i><i>{mark + 4}</i></p>"

    assert found(shop(marks), "rating") == [mark + 3 for mark in MARKS]


@pytest.mark.parametrize(
    "folded",
    [
        "{0}<span>…</span><span hidden>{1}</span> <a href=#>More</a>",
        "<p>{0}... <a href=#>More</a></p><p hidden>{0}{1}</p>",
    ],
)
def test_a_post_that_is_folded_behind_more_is_given_whole(folded):
    texts = [folded.format(text[:50], text[50:]) if len(text) > 100 else text for text in TEXTS]
    assert found(page(filled(FORUMS["byline below"], texts=texts)), "text") == TEXTS


def declared(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def test_declared_reviews_complete_those_shown_and_stand_in_for_those_that_scripts_would_show():
    reviews = [
        {
            "@type": "Review",
            "author": {"name": name},
            "reviewBody": text,
            "reviewRating": {"ratingValue": "7", "bestRating": 10},
        }
        for name, text in zip(NAMES, TEXTS, strict=True)
    ]
    script, expected = declared({"@type": "Product", "review": reviews}), [(text, 7, 10) for text in TEXTS]
    for html in (shop(lambda mark: "") + script, page("<div id=app></div>", script)):
        assert found(html, "text", "rating", "rating_scale") == expected


def test_a_lone_review_in_microdata_is_found():
    html = f"""<div itemscope itemtype="https://schema.org/Product"><div itemprop="review" itemscope itemtype="https://schema.org/Review">
        <meta itemprop="author" content="Ida"><meta itemprop="datePublished" content="2024-05-02"><p itemprop="reviewBody">{TEXTS[0]}</p></div></div>"""
    assert found(page(html), "author", "published", "text") == [("Ida", "2024-05-02", TEXTS[0])]


TWEET = '<blockquote><p>{text}</p>— {name} <a href="https://social.example/{id}">May {day}, 2024</a></blockquote>'
TOPIC = '<tr class="topic"><td><a href="/t/{id}">{text}</a></td><td><a href="/u/{n}">{name}</a></td><td>{posts} replies</td><td>May {day}, 2024 10:30</td></tr>'
RELEASE = "<h2>Version 1.{n}</h2><p>May {day}, 2024</p><p>{text}</p>"
PRODUCT = '<div class="product"><h3><a href="/p/{id}">Flour of the kind {name}</a></h3><span class="stars stars-{mark}"></span><p>{text}</p><b>${posts}</b></div>'


@pytest.mark.parametrize(
    "html",
    [
        "",
        "plain words",
        page(ARTICLE),
        page(TEASERS),
        blog(""),
        page(ARTICLE + filled(TWEET)),
        page(f"<table>{filled(TOPIC)}</table>"),
        page(filled(RELEASE)),
        page(filled(PRODUCT)),
        page(ARTICLE, declared({"@type": "Review", "author": "Ann Lee", "reviewBody": TEXTS[2]})),
    ],
    ids=range(10),
)
def test_a_page_without_comments_gives_none(html):
    assert find_records(html) == []


@pytest.mark.parametrize(
    ("html", "cause"),
    [("<div>" * (MAX_DEPTH + 1), "levels deep"), ("<br>" * MAX_ELEMENTS, "elements")],
    ids=["deep", "wide"],
)
def test_a_page_past_a_limit_is_refused(html, cause):
    with pytest.raises(ValueError, match=cause):
        find_records(html)


def test_a_page_just_within_the_limit_of_depth_is_read():
    chain = "<div>a<span>b</span>" * (MAX_DEPTH - 20) + "</div>" * (MAX_DEPTH - 20)
    assert found(blog(comment(0, text=f"</p>{chain}") + comment(1) + comment(2)) + chain * 2, "author") == NAMES[:3]


def test_damaged_pages_never_raise_and_their_records_hold_together():
    chance = random.Random(7)
    pages = [*map(forum, FORUMS), blog(comment(0, comment(1)) + comment(2)), shop(lambda mark: "★" * mark)]
    for _ in range(150):
        parts = re.split("(?=<)", chance.choice(pages))
        for _ in range(chance.randrange(30)):
            parts[chance.randrange(len(parts))] = chance.choice(["", chance.choice(parts)])
        for index, record in enumerate(find_records("".join(parts))):
            assert record.text and all(part in record.text for part in record.quoted)
            assert record.parent is None or record.parent < index


def test_the_edit_distance_forgives_optional_parts_more_than_changed_ones():
    assert similarity("abcdefgh", "abcdWXYZefgh") == 8 / (8 + 4 * OPTIONAL_COST) > similarity("abcdefgh", "abWXYZgh")
    assert are_alike("abcdefgh", "abcdWXYZefgh") and not are_alike("abcdefgh", "hgfedcba")


def test_a_link_that_names_a_posts_floor_is_neither_a_title_nor_a_teasers_headline():
    post = '<div class="post"><a class="author" href="/u/{0}">{1}</a><div class="head"><strong><a href="/find?post={0}">{2}</a></strong></div><em>2024-4-1{0} 11:52</em><div class="message">{3}</div></div>'
    posts = "".join(
        post.format(n, HAN_NAMES[n], floor, HAN_TEXTS[n]) for n, floor in enumerate(["楼主", "沙发", "板凳"])
    )
    assert found(f"<div>{posts}</div>", "title", "text") == [(None, text) for text in HAN_TEXTS[:3]]
