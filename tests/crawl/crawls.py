"""Made-up sites, and short ways to crawl them."""

import zlib
from collections import Counter
from itertools import pairwise

from simlib.crawl.crawl import crawl as crawl_one
from simlib.crawl.requests import build_request
from tests.samples import prose
from tests.sites import Reply, page

HOUSEKEEPING = ("/robots.txt", "/sitemap.xml")


def article(seed, links=(), head=""):
    return page(f"{prose(seed, 90)}\n\n{prose(f'more {seed}', 90)}", links, f"Article {seed}", head)


def listing(*links, head=""):
    return page(links=links, head=head)


def paper(count):
    """A home page and its articles."""
    paths = [f"/a/{number}" for number in range(count)]
    return {"/": listing(*paths)} | {path: article(path) for path in paths}


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def text(body, media_type="text/plain"):
    return Reply(body, headers={"Content-Type": media_type})


def sitemap(site, dates):
    rows = "".join(f"<url><loc>{site.url}{path}</loc><lastmod>{date}</lastmod></url>" for path, date in dates.items())
    return text(f"<urlset>{rows}</urlset>", "application/xml")


def tagged(body):
    """A route that answers conditional requests."""
    tag = f'"{zlib.crc32(body.encode())}"'
    return lambda asked: Reply(status=304) if asked.headers["If-None-Match"] == tag else Reply(body, 200, {"ETag": tag})


def in_turn(*replies):
    """A route that gives each reply once, and the last from then on."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def request(site, start="/", **settings):
    return build_request(site.url + start, **{"delay": 0, "allow_private": True} | settings)


def crawl(corpus, site, start="/", **settings):
    return crawl_one(corpus.database, request(site, start, **settings))


def stored(corpus, site):
    """The path of every version."""
    return sorted(row["id"].removeprefix(site.url) for row in corpus.export())


def asked(site):
    return [path for path in site.paths if path not in HOUSEKEEPING]


def twice(site):
    return [path for path, count in Counter(asked(site)).items() if count > 1]


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.requests)]
