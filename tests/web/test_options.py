"""The REST API and the Check page offer every option of a check."""

import lxml.html
import pytest

from simlib.check.options import offered
from tests.web.archive import CHINESE, ORIGINAL, OTHER, ROWS, refusal

DRAFT = f"“{ORIGINAL}” {OTHER} {CHINESE} And then some words of my very own to end on."
# For each kind of option: its value as JSON, as the form sends it, and the sources that remain.
CHOICES = [
    ("exclude", ["quotations", "references"], ["quotations", "references"], {7, "路"}),
    ("templates", [OTHER], OTHER, {"pier", "路"}),
    ("min_words", 1000, "1000", set()),
    ("exclude_sources", [7, "pier"], "7\r\n pier\r\n", {"路"}),
    ("before", "2024-03-02", "2024-03-02", {"pier"}),
]


@pytest.fixture
def client(server):
    server.corpus.ingest(ROWS)
    return server.client


def parse(answer):
    return lxml.html.fromstring(answer.text)


def check_on_page(client, **fields):
    """Send the Check page's form as a browser does, and return the address of the report and its sources' ids."""
    [form] = parse(client.get("/")).find_class("submission")
    path = client.post("/", data=dict(form.form_values()) | {"text": DRAFT} | fields).headers["location"]
    [report] = client.get(f"/api{path.removesuffix('/0')}").json()["reports"]
    return path, {source["id"] for source in report["sources"]}


def test_the_api_and_the_form_offer_every_option(client):
    schemas = client.get("/api/openapi.json").json()["components"]["schemas"]
    assert offered().keys() <= schemas["CheckRequest"]["properties"].keys()
    assert set(parse(client.get("/")).xpath("//details[not(@open)]//@name")) == offered().keys()
    assert check_on_page(client)[1] == {"pier", "路", 7}


@pytest.mark.parametrize(("name", "value", "typed", "sources"), CHOICES, ids=[each[0] for each in CHOICES])
def test_an_option_takes_effect_in_the_api_and_the_form(client, name, value, typed, sources):
    report = client.post("/api/check", json={"text": DRAFT, name: value}).json()
    assert {source["id"] for source in report["sources"]} == check_on_page(client, **{name: typed})[1] == sources


def test_a_template_is_never_a_path_on_the_server(client, tmp_path):
    (path := tmp_path / "template.txt").write_text(OTHER)
    report = client.post("/api/check", json={"text": DRAFT, "templates": [str(path)]}).json()
    assert len(report["sources"]) == len(check_on_page(client, templates=str(path))[1]) == 3


@pytest.mark.parametrize("wrong", [{"min_words": -1}, {"exclude": ["all"]}, {"exclude_sites": [7]}, {"semantic": "m"}])
def test_the_api_refuses_an_option_of_the_wrong_type(client, wrong):
    assert refusal(client.post("/api/check", json={"text": DRAFT} | wrong)) == (422, "bad_request")


@pytest.mark.parametrize("wrong", [{"before": "soon"}, {"min_words": "few"}])
def test_a_refused_form_keeps_its_options(client, wrong):
    chosen = {"templates": '</textarea>"a\nb', "search_engine": "false", "semantic": "false"} | wrong
    answer = client.post("/", data={"text": DRAFT, "exclude": ["quotations", "boilerplate"]} | chosen)
    [form] = (page := parse(answer)).find_class("submission")
    assert answer.status_code == 422 and page.xpath("//details/@open")
    assert page.xpath("//input[@checked]/@value") == ["quotations", "boilerplate"]
    assert chosen.items() <= {name: value.strip() for name, value in form.form_values()}.items()


def test_the_boxes_on_a_report_add_to_what_the_form_chose(client, server):
    path, _ = check_on_page(client, exclude="quotations", exclude_sources="7")
    page = parse(client.get(path, params={"exclude": "references", "source": "other"}))
    expected = server.corpus.check(DRAFT, exclude=["quotations"], exclude_sources=[7])
    assert page.xpath("//*[@class='verdict']/strong/text()") == [f"{expected.score:.0%}"]
    assert page.xpath("//input[@checked][@disabled]/@value") == ["quotations"]
