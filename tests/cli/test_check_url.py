import pytest

from tests import files
from tests.crawl.crawls import article, canonical, listing
from tests.samples import EN, ZH
from tests.sites import Reply, Site, page, redirect

RARE, RUSSIAN = f"{ZH}这本书由喆堃书屋捐赠。", "Пекарь дважды взвешивает муку, потому что сырой мешок портит хлеб."


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        (RARE, Reply(page(RARE, head='<meta charset="gb2312">').encode("gbk"))),
        (RARE, Reply(page(RARE), headers={"Content-Type": "text/html; charset=iso-8859-1"})),
        (RARE, Reply(page(RARE).encode("gbk"), headers={"Content-Type": "text/html; charset=utf-8"})),
        (RARE, Reply(page(RARE, title="cut").encode().replace(b"cut", "中".encode()[:2]))),
        (RUSSIAN, Reply(page(RUSSIAN, head="<meta charset=windows-1251>").encode("cp1251"))),
        (EN, Reply(EN, headers={"Content-Type": "text/plain"})),
    ],
)
def test_a_url_is_checked_whatever_its_charset(simlib, saved, text, reply):
    simlib("ingest", saved("source.txt", text))
    with Site({"/old": redirect("/new"), "/new": reply}) as site:
        [report] = simlib("check", f"{site.url}/old", "--json").rows
    assert (report["id"], report["text"], report["score"]) == (f"{site.url}/new", text, 1)


def test_a_url_that_fails_is_unchecked_and_the_others_go_on(simlib, saved):
    simlib("ingest", source := saved("source.txt", EN))
    routes = {"/loop": redirect("/loop"), "/picture": Reply(b"x", headers={"Content-Type": "image/png"})}
    routes["/download"] = Reply(
        files.pdf_with_broken_words(source.with_suffix(".pdf")).read_bytes(),
        headers={"Content-Type": "application/octet-stream"},
    )
    with Site(routes) as site:
        outcome = simlib("check", *(site.url + path for path in ["/absent", *routes]), "--json")
        assert simlib("compare", source, f"{site.url}/download", "--json").rows[0]["score"] == 1
    assert (outcome.status, [row["score"] for row in outcome.rows]) == (3, [None, None, None, 1])
    assert all(cause in outcome.err for cause in ("answered 404", "too many redirects", "image/png"))


@pytest.mark.parametrize(
    ("claim", "id", "sources"),
    [
        ("/story", "http://{host}/story", 0),
        ("https://{host}/print", "https://{host}/print", 1),
        ("/other", "http://{host}/print", 1),
        ("/absent", "http://{host}/print", 1),
    ],
)
def test_a_crawled_page_is_no_copy_of_itself_and_a_false_canonical_hides_no_source(simlib, claim, id, sources):
    with Site({"/": listing("/story", "/print", "/other"), "/story": article(1), "/other": article(2)}) as site:
        host = site.url.removeprefix("http://")
        site.routes["/print"] = article(1, head=canonical(claim.format(host=host)))
        simlib("crawl", site.url, "--delay", 0)
        [report] = simlib("check", f"{site.url}/print", "--json").rows
    assert report["id"] == id.format(host=host) and report["id"] in [row["id"] for row in simlib("export").rows]
    assert [source["id"] for source in report["sources"]] == [f"{site.url}/story"] * sources


def test_a_page_is_not_its_own_source_under_another_spelling_of_its_address(simlib):
    with Site({path: page(f"{EN}\n\n{ZH}") for path in ("/story", "/story/", "/copy")}) as site:
        simlib("crawl", f"{site.url}/story", f"{site.url}/copy", "--delay", 0)
        [report] = simlib("check", f"{site.url}/story/?from=mail", "--json").rows
    assert [source["id"] for source in report["sources"]] == [f"{site.url}/copy"]
