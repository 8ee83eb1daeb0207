import pytest

from simlib.readers.sitemaps import SitemapEntry, parse_sitemap
from simlib.timestamps import to_timestamp

BASE = "https://example.org/feed"
NOON = to_timestamp("2024-03-01T12:00:00")


@pytest.mark.parametrize(
    "body",
    [
        '\n<?xml version="1.0"?><!-- made daily --><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
        "<url><loc> https://example.org/a?b=1&c=2 </loc><lastmod>2024-03-01T20:00+08:00</lastmod></url><url><lo",
        "<rss><channel><item><link>/a?b=1&amp;c=2&amp;utm_source=rss</link>"
        "<pubDate>Fri, 01 Mar 2024 12:00:00 GMT</pubDate></item><item><title>No link</title></item></channel></rss>",
        '\ufeff<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/a?b=1&amp;c=2"/>'
        "<updated>2024-03-01T12:00:00Z</updated></entry></feed>",
    ],
)
def test_sitemaps_and_feeds_list_addresses_with_their_dates(body):
    assert parse_sitemap(body.encode(), BASE) == [SitemapEntry("https://example.org/a?b=1&c=2", NOON, False)]


def test_an_index_lists_further_sitemaps_and_a_bare_date_lasts_all_day():
    body = b"<sitemapindex><sitemap><loc>/1.xml</loc><lastmod>2024-03-01</lastmod></sitemap></sitemapindex>"
    assert parse_sitemap(body, BASE) == [SitemapEntry("https://example.org/1.xml", to_timestamp("2024-03-02"), True)]


def test_a_page_is_no_listing_and_a_sitemap_reads_no_file(tmp_path):
    (tmp_path / "secret").write_text("secret")
    body = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{tmp_path}/secret">]><urlset><url><loc>/&e;</loc></url></urlset>'
    assert "secret" not in str(parse_sitemap(body.encode(), BASE))
    assert parse_sitemap(b"<!DOCTYPE html><html><feed>", BASE) is None
