import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simlib.extract.page import read_page
from simlib.extract.parsing import MAX_ATTRIBUTES
from tests.extract.pages import MENU, PARAGRAPHS, TEXT, article_of, page, paragraphs, teasers
from tests.samples import EN, ZH

DISGUISED = EN.replace("baker", "ba\u200bker")


@pytest.mark.parametrize("text", [EN, ZH, DISGUISED, "Hi", "?!", "cafe\u0301\u3000au\xa0lait"])
@pytest.mark.parametrize("around", ["{}", "<p>{}</p>", page("<div>{}</div><script>x()</script>", "<title>T</title>")])
def test_a_page_of_one_paragraph_is_read_exactly(text, around):
    assert article_of(around.format(text)).text == text


def test_a_short_page_gives_each_paragraph_once():
    assert article_of(page(f"<article><p>{EN}</p><p>{ZH}</p></article>")).text == f"{EN}\n\n{ZH}"


@pytest.mark.parametrize("count", [1, 6])
def test_menus_and_comments_are_left_out_and_hidden_characters_kept(count):
    paragraphs = [f"{DISGUISED} Batch {number}." for number in range(count)]
    body = '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav><article>'
    body += "".join(f"<p>{text}</p>" for text in paragraphs)
    body += '</article><div id="comments"><p>Lovely piece, thank you.</p></div><footer>All rights reserved</footer>'
    article = article_of(page(body, '<title>Bread</title><meta name="author" content="Ann Lee">'))
    assert (article.text, article.title, article.author) == ("\n\n".join(paragraphs), "Bread", "Ann Lee")


def test_one_paragraph_between_a_menu_and_a_footer_is_read_alone():
    assert article_of(page(f'<nav><a href="/">首页</a></nav><p>{ZH}</p><footer>版权所有</footer>')).text == ZH


def test_text_after_the_closing_tags_is_read():
    assert article_of(page(f"<p>{EN}</p>") + f"<p>{ZH}</p>").text == f"{EN}\n\n{ZH}"


def test_a_year_in_the_text_is_not_the_date():
    assert article_of(page(f"<p>{ZH}</p><footer>© 2019</footer>")).published is None


@pytest.mark.parametrize("html", ["", " ", "<!-- nothing -->", page("<script>x()</script>")])
def test_an_empty_page_has_an_empty_text(html):
    assert article_of(html).text == ""


def test_deep_nesting_is_refused():
    with pytest.raises(ValueError, match="nested too deeply"):
        article_of(page("<div>" * 10_000 + EN))


def attributes(count, form=" a{}"):
    return "".join(map(form.format, range(count)))


@pytest.mark.parametrize("form", [" a{}", "\na{}=b", 'a{}=">"', " a{} = '<p b c'", "/a{}"])
@pytest.mark.parametrize("before", ["", "<script>a<b c='</script>", "<!-- <a b=' -->", "<!-->", "1 < 2 <iframe />"])
def test_a_tag_is_refused_from_one_attribute_past_the_limit(form, before):
    assert article_of(f"{before}<p {attributes(MAX_ATTRIBUTES, form)}>{EN}</p>").text.endswith(EN)
    with pytest.raises(ValueError, match="more than 5,000 attributes"):
        article_of(f"{before}<p {attributes(MAX_ATTRIBUTES + 1, form)}>{EN}</p>")


@pytest.mark.parametrize("around", ["<SCRIPT>a<b {}</SCRIPT>", "<!-- <b {} -->", '<img alt="<b {}">'])
def test_words_that_only_look_like_attributes_are_not_counted(around):
    assert article_of(page(around.format(attributes(2 * MAX_ATTRIBUTES)) + f"<p>{EN}</p>")).text == EN


@pytest.mark.parametrize(
    "beside",
    [
        teasers(8),
        f'<div class="commentList">{paragraphs([ZH] * 30)}</div>',
        f'<div role="dialog">{paragraphs([ZH] * 30)}</div>',
        f'<div style="display: none">{paragraphs([ZH] * 5)}</div>',
        f"<aside>{paragraphs([ZH] * 5)}</aside>",
    ],
)
def test_longer_text_beside_an_article_is_left_out(beside):
    assert article_of(page(f"{MENU}<div><h1>Bread</h1><div>{paragraphs()}</div></div>{beside}")).text == TEXT


@pytest.mark.parametrize(
    "wrapper",
    [
        'div class="sidebar-layout"',
        'div class="post has-comments tag-cookie"',
        "form",
        "div hidden",
        "header",
        "x-story",
    ],
)
def test_an_article_in_a_wrapper_that_looks_like_boilerplate_is_read(wrapper):
    assert article_of(page(f"{MENU}<{wrapper}><div>{paragraphs()}</div>")).text == TEXT


def test_an_article_in_parts_is_read_whole():
    parts = [PARAGRAPHS[:1], PARAGRAPHS * 5, PARAGRAPHS[1:2]]
    body = '<div class="ad">Buy flour.</div>'.join(
        f'<div><div class="x">{paragraphs(part)}</div></div>' for part in parts
    )
    assert article_of(page(f"{MENU}<div>{body}</div>")).text.split("\n\n") == [text for part in parts for text in part]


def test_a_long_passage_that_is_named_like_boilerplate_stays_in_its_article():
    rest = f'<div class="subscribers">{paragraphs(PARAGRAPHS * 4)}</div>'
    body = f"<h1>Bread</h1><div>{paragraphs(PARAGRAPHS * 2)}{rest}</div>"
    assert article_of(page(MENU + body)).text == "\n\n".join(PARAGRAPHS * 6)


def test_a_short_article_under_its_headline_beats_longer_text_far_below():
    body = f"<div><h1>Bread</h1>{paragraphs(PARAGRAPHS[:2])}</div>{MENU * 2}<div>{paragraphs([EN] * 3)}</div>"
    assert article_of(page(body)).text == "\n\n".join(PARAGRAPHS[:2])


def test_short_chinese_paragraphs_outweigh_a_line_of_english():
    texts = ["图书馆今日闭馆，明日照常开放。"] * 12
    assert article_of(
        page(f"<div>{paragraphs(texts)}</div>{MENU}<div><p>{EN}</p><p>Top</p></div>")
    ).text == "\n\n".join(texts)


def test_an_article_keeps_its_headings_lists_tables_and_code():
    body = f'<p>{EN}</p><section id="related-work"><h2>Related work</h2><ul><li>Rye</li></ul></section>'
    body += f"<table><tr><td>500 g</td></tr></table><pre>if warm:\n    rise()</pre><p>{EN}</p>"
    expected = [EN, "Related work", "Rye", "500 g", "if warm:\n    rise()", EN]
    assert article_of(page(f"{MENU}<div>{body}</div>")).text.split("\n\n") == expected


def test_chinese_credits_and_hidden_spoilers_are_left_out():
    spoiled = f'{ZH[:9]}<span style="display:none">x7#k</span>{ZH[9:]}'
    body = (
        f"2019年5月8日 10:20 来源：晨报<br>\u3000\u3000{spoiled}<br><br>{ZH}<br>（责任编辑：王明）<br>【打印】【关闭】"
    )
    assert article_of(page(f"{MENU}<table><tr><td>{body}</td></tr></table>")).text == f"{ZH}\n\n{ZH}"


def test_a_last_paragraph_about_copyright_is_not_a_notice():
    texts = [EN, "Copyright law has little to say about recipes.", "版权所有者对此没有回应。"]
    assert article_of(page(MENU + paragraphs(texts))).text == "\n\n".join(texts)


def test_very_deep_and_very_wide_pages_keep_all_their_text():
    assert article_of(page(MENU + f"<div><p>{EN}</p>" * 1500)).text.count(EN) == 1500
    assert article_of(page(MENU + f"<p>{EN}</p>" * 20_000)).text.count(EN) == 20_000


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text("abо书\u200b\u00ad\u202e\ufeff\u0301\U0001d41a", min_size=1), min_size=1),
    st.sampled_from(["p", "div"]),
)
def test_a_plain_page_gives_every_paragraph_as_written(texts, tag):
    html = "".join(f"<{tag}>{text[:1]}<b>{text[1:]}</b></{tag}>" for text in texts)
    assert article_of(page(html)).text == "\n\n".join(texts)


SOUP = [
    *(
        f"<{end}{tag}>"
        for tag in ("div", "h1", "p", "a href=x", "nav", "td", "pre", "svg", "title")
        for end in ("", "/")
    ),
    *("<span class=date>", "<time datetime=2019-02-30>", "<br>", "<base href=//[>", "<link rel=canonical href=x>"),
    *("By Ann", "作者：", "2019-05-08 25:61", "May 8, 2019 1:00 +99", " - ", "\0", "\ud800", "&#1;", EN),
    '<script type="application/ld+json">{"@type": "Article", "author": [{"name": [1]}, null], "headline": 3}</script>',
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(SOUP), max_size=40))
def test_any_soup_of_tags_is_read(pieces):
    found = read_page("".join(pieces), "https://example.org/", link_context=True)
    assert found.article.text or not found.is_article


def test_a_paragraph_that_is_all_one_link_is_kept():
    texts = [EN, f'<a href="/source">{ZH * 3}</a>', EN]
    assert article_of(page(f"{MENU}<div>{paragraphs(texts)}</div>")).text == f"{EN}\n\n{ZH * 3}\n\n{EN}"
