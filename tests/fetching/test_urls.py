import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlib.fetching.addresses import is_public
from simlib.fetching.urls import is_asset, normalise

BASE = "https://example.org/news/today?page=2"


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("story#top", "https://example.org/news/story"),
        ("../a/./b", "https://example.org/a/b"),
        ("?page=3&utm_source=x&UTM_Medium=y&fbclid=1", "https://example.org/news/today?page=3"),
        ("/a;jsessionid=1F?spm=2", "https://example.org/a"),
        ("//EXAMPLE.org:443", "https://example.org/"),
        (" http://user:secret@example.org/%7ea%2fb\n", "http://example.org/~a%2Fb"),
        ("/新闻?词=值", "https://example.org/%E6%96%B0%E9%97%BB?%E8%AF%8D=%E5%80%BC"),
        ("http://例子.example/", "http://xn--fsqu00a.example/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("/@editor?spmode=1", "https://example.org/@editor?spmode=1"),
        *((href, None) for href in ("mailto:a@example.org", "javascript:go()", "file:///a", "http://[", "a" * 5000)),
    ],
)
def test_an_address_has_one_spelling(href, expected):
    assert normalise(href, BASE) == expected


@given(st.text(st.sampled_from("ab/.%2eE5?&=#@:;\\ 中\0\udcff"), max_size=20))
def test_normalising_twice_changes_nothing(href):
    url = normalise(href, BASE)
    assert url is None or normalise(url) == url


def test_pictures_are_assets_but_hosts_and_queries_named_like_them_are_not():
    urls = ["http://a.example/b.PNG?v=1", "http://a.zip/", "http://a.example/view?file=b.png", "http://a.example/b.pdf"]
    assert list(map(is_asset, urls)) == [True, False, False, False]


def test_only_plain_global_addresses_are_public():
    private = "127.0.0.1 10.0.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1 ff0e::1 ::ffff:10.0.0.1"
    assert not any(map(is_public, [*private.split(), "64:ff9b::a00:1", "2002:a00:1::", "2001::1"]))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1"]))
