"""Everything that the reader and the crawler want from a web page, from one parse."""

from msgspec import Struct

from simlib.extract.article import Article, _parse, extract_article


class Link(Struct, frozen=True):
    href: str
    """As written; the caller resolves it against the page's `base`."""
    anchor: str
    context: str
    """The text around the link. Like `anchor`, it is filled only on request."""
    nofollow: bool


class Page(Struct, frozen=True):
    article: Article
    is_article: bool
    """False for listing, navigation, search-result and empty pages."""
    links: list[Link]
    base: str | None
    canonical: str | None
    feeds: list[str]
    refresh: str | None
    noindex: bool
    nofollow: bool


def read_page(html: str, url: str | None = None, *, link_context: bool = False) -> Page:
    """`url` is where the page came from, if known; nothing is fetched. Raises ValueError with a cause for the user."""
    article = extract_article(html, url)
    tree = _parse(html)
    if tree is None:
        return Page(article, False, [], None, None, [], None, False, False)
    links = []
    for element in tree.iter("a", "area", "frame", "iframe"):
        if (href := element.get("href", element.get("src"))) is not None:
            anchor = " ".join(element.text_content().split()) if link_context else ""
            context = f"{anchor} {(element.tail or '')[:150]}" if link_context else ""
            links.append(Link(href, anchor, context, "nofollow" in element.get("rel", "").lower()))
    robots = " ".join(tree.xpath("//meta[@name='robots' or @name='simlib']/@content")).lower()
    refresh = "".join(tree.xpath("//meta[@http-equiv='refresh']/@content")).partition("=")[2]
    linked = sum(len(element.text_content()) for element in tree.iter("a"))
    return Page(
        article,
        bool(article.text) and linked < 0.6 * len(tree.text_content()),
        links,
        next(iter(tree.xpath("//base/@href")), None),
        next(iter(tree.xpath("//link[@rel='canonical']/@href")), None),
        [str(href) for href in tree.xpath("//link[contains(@type, 'rss') or contains(@type, 'atom')]/@href")],
        refresh or None,
        "noindex" in robots,
        "nofollow" in robots,
    )
