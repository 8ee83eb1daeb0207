import pytest

from simlib.extract.article import extract_article
from tests.samples import EN, ZH

DISGUISED = EN.replace("baker", "ba\u200bker")


def page(body, head=""):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


@pytest.mark.parametrize("text", [EN, ZH, DISGUISED, "Hi", "?!", "cafe\u0301\u3000au\xa0lait"])
@pytest.mark.parametrize("around", ["{}", "<p>{}</p>", page("<div>{}</div><script>x()</script>", "<title>T</title>")])
def test_a_page_of_one_paragraph_is_read_exactly(text, around):
    assert extract_article(around.format(text)).text == text


def test_a_short_page_gives_each_paragraph_once():
    assert extract_article(page(f"<article><p>{EN}</p><p>{ZH}</p></article>")).text == f"{EN}\n\n{ZH}"


@pytest.mark.parametrize("count", [1, 6])
def test_menus_and_comments_are_left_out_and_hidden_characters_kept(count):
    paragraphs = [f"{DISGUISED} Batch {number}." for number in range(count)]
    body = '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav><article>'
    body += "".join(f"<p>{text}</p>" for text in paragraphs)
    body += '</article><div id="comments"><p>Lovely piece, thank you.</p></div><footer>All rights reserved</footer>'
    article = extract_article(page(body, '<title>Bread</title><meta name="author" content="Ann Lee">'))
    assert (article.text, article.title, article.author) == ("\n\n".join(paragraphs), "Bread", "Ann Lee")


def test_one_paragraph_between_a_menu_and_a_footer_is_read_alone():
    assert extract_article(page(f'<nav><a href="/">首页</a></nav><p>{ZH}</p><footer>版权所有</footer>')).text == ZH


def test_text_after_the_closing_tags_is_read():
    assert extract_article(page(f"<p>{EN}</p>") + f"<p>{ZH}</p>").text == f"{EN}\n\n{ZH}"


def test_a_year_in_the_text_is_not_the_date():
    assert extract_article(page(f"<p>{ZH}</p><footer>© 2019</footer>")).published is None


@pytest.mark.parametrize("html", ["", " ", "<!-- nothing -->", page("<script>x()</script>")])
def test_an_empty_page_has_an_empty_text(html):
    assert extract_article(html).text == ""


def test_deep_nesting_is_refused():
    with pytest.raises(ValueError, match="nested too deeply"):
        extract_article(page("<div>" * 10_000 + EN))
