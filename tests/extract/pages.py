"""Pages as templates make them, around made-up text."""

from simlib.extract.page import read_page
from tests.samples import EN, ZH

PARAGRAPHS = [f"{EN} Batch {number}." for number in range(4)]
TEXT = "\n\n".join(PARAGRAPHS)
MENU = "<div>" + "".join(f'<div><a href="/s{number}">Section {number}</a></div>' for number in range(30)) + "</div>"


def page(body, head=""):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


def paragraphs(texts=PARAGRAPHS):
    return "".join(f"<p>{text}</p>" for text in texts)


def teasers(count, summary="What happened next surprised the whole street, and most of the town as well."):
    entry = '<div class="item"><h3><a href="/{0}">Story number {0} of the week</a></h3><p>{1}</p></div>'
    return "<div>" + "".join(entry.format(number, summary) for number in range(count)) + "</div>"


def article_of(html, url=None):
    return read_page(html, url).article


def story(byline="", head="", after="", chinese=False, url=None):
    title, text = ("图书馆延长开放时间", [ZH] * 3) if chinese else ("Bread rises again", PARAGRAPHS)
    body = f"{MENU}<div><h1>{title}</h1><div>{byline}</div><div>{paragraphs(text)}</div></div>{after}"
    return article_of(page(body, f"<title>{title}</title>{head}"), url)
