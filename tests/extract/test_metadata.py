import json

import pytest

from tests.extract.pages import MENU, article_of, page, paragraphs, story


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def linked_data(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    ("head", "heading", "title"),
    [
        ("<title>Bread rises again | The Crust</title>", "", "Bread rises again"),
        ("<title>图书馆延长开放时间_社会_晨报网</title>", "<h1>晨报网</h1>", "图书馆延长开放时间"),
        ("<title>Rye - a love story - The Crust</title>", "<h2>Rye - a love story</h2>", "Rye - a love story"),
        ("<title>某市人民政府</title>", '<div class="title">图书馆延长开放时间</div>', "图书馆延长开放时间"),
        ("<title>The Crust</title>", "<h1>Bread rises again</h1>", "Bread rises again"),
        (meta("og:title", "Well-kept bread"), "<h1>The Crust</h1>", "Well-kept bread"),
        ("", "<svg><title>Icon</title></svg>", None),
    ],
)
def test_the_title_is_the_article_s_and_not_the_site_s(head, heading, title):
    assert article_of(page(f"{MENU}<div>{heading}<div>{paragraphs()}</div></div>", head)).title == title


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("By Ann Lee | May 8, 2019", "Ann Lee"),
        ("By Ann Lee and Bo van Dam May 8, 2019", "Ann Lee and Bo van Dam"),
        ("Posted on May 8, 2019 by Ann Lee in Baking", "Ann Lee"),
        ('<a rel="author" href="/ann">Ann Lee</a>', "Ann Lee"),
        ("A portrait of the baker, 1889, by Ann Lee", None),
        ("By Monday the ovens were cold", None),
        ("来源：晨报 作者：李明 编辑：王芳", "李明"),
        ("本报记者 李明华 方 敏", "李明华, 方敏"),
        ("文/李明", "李明"),
        ("晨报讯（记者李明）", "李明"),
        ("作者： 来源：晨报", None),
        ("作者：佚名", None),
        ("来源：晨报 责任编辑：王芳", None),
    ],
)
def test_the_author_is_read_from_the_byline(byline, author):
    assert story(byline).author == author


def test_an_editor_or_a_site_in_the_author_tag_is_not_the_author():
    assert story("责任编辑：王芳", meta("author", "王芳"), chinese=True).author is None
    assert story("", meta("author", "晨报网"), chinese=True).author is None


def test_linked_data_gives_the_authors_and_the_time():
    about = {
        "@type": "NewsArticle",
        "author": [{"@id": "#a"}, {"name": "Bo"}],
        "datePublished": "2019-05-08T10:20-04:00",
    }
    article = story(head=linked_data({"@graph": [{"@type": "Person", "@id": "#a", "name": "Ann Lee"}, about]}))
    assert (article.author, article.published) == ("Ann Lee, Bo", "2019-05-08T14:20:00+00:00")


@pytest.mark.parametrize(
    ("byline", "published"),
    [
        ("Wednesday, May 8, 2019", "2019-05-08"),
        ("Published 8th May 2019 at 1:05 pm EDT", "2019-05-08T17:05:00+00:00"),
        ("May 8, 2019 10:20", "2019-05-08T10:20:00-00:00"),
        ("May 8, 2019 10:20 GMT+8", "2019-05-08T02:20:00+00:00"),
        ("May 8, 2019 10:20 HKT", "2019-05-08T02:20:00+00:00"),
        ("May 8, 2019 10:20 IST", "2019-05-08"),
        ('<time datetime="2019-05-08T10:20:30.5Z">2 days ago</time>', "2019-05-08T10:20:30+00:00"),
        ("Updated June 1, 2020 | Published May 8, 2019", "2019-05-08"),
        ("25/12/2019", "2019-12-25"),
        ("05/08/2019", None),
        ("Last updated: May 8, 2019", None),
        ("In office since January 3, 2005", None),
        ("2019-02-30", None),
    ],
)
def test_the_date_is_read_from_the_byline(byline, published):
    assert story(byline).published == published


@pytest.mark.parametrize(
    "byline", ["2019年5月8日 10:20", "来源：晨报 发布时间：2019-05-08 10:20:00", "2019年05月08日上午10:20"]
)
def test_a_chinese_page_s_time_is_given_no_zone(byline):
    assert story(byline, chinese=True).published == "2019-05-08T10:20:00-00:00"


def test_a_tag_s_day_takes_its_time_from_the_byline():
    assert (
        story("2019-05-08 10:20", meta("pubdate", "2019-05-08"), chinese=True).published == "2019-05-08T10:20:00-00:00"
    )


def test_a_date_in_the_address_is_the_last_resort():
    assert story(url="https://example.org/2019/05/08/bread").published == "2019-05-08"
    assert story("May 9, 2019", url="https://example.org/2019/05/08/bread").published == "2019-05-09"


@pytest.mark.parametrize(
    "around",
    [
        "<div>今天是2024年3月1日 星期五</div>{}",
        "<header>Friday, March 1, 2024</header>{}",
        '{}<div class="comments"><div>Posted by Bo on March 1, 2024</div><p>Lovely.</p></div>',
        '{}<ul><li><a href="/a">Another story of the week</a> 2024-03-01 10:20</li></ul>',
        "{}<footer>© 2024-03-01 The Crust</footer>",
        meta("article:modified_time", "2024-03-01") + "{}",
        meta("article:published_time", "1970-01-01T00:00:00Z") + "{}",
    ],
)
def test_other_dates_on_the_page_are_not_the_article_s(around):
    article = article_of(page(around.format(f"<h1>Bread</h1><div>{paragraphs()}</div>"), "<title>Bread</title>"))
    assert (article.published, article.author) == (None, None)
