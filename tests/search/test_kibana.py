"""Kibana itself does not run here. Its objects are turned into the queries that they stand for, on the real engine."""

import json
from email import message_from_bytes

import pytest

from simlib import Classifier, Corpus, SimlibError
from simlib.matches.listing import build_report
from simlib.search import kibana
from tests.samples import EN, TRADITIONAL, ZH, examples, prose, words
from tests.search.engines import serving

KIBANA_TYPES = {"keyword": "string", "text": "string", "date": "date", "long": "number", "float": "number"}
SPORT, MONEY = words("sport", 30), words("money", 30)


def on(subject, half):
    """Two texts that share a subject's rare words would be taken for a rewording, so each has half of them."""
    return " ".join(subject[half::2] * 8)


ROWS = [
    {"id": "bread", "title": "Bread", "text": f"{EN} {prose(1, 30)}", "url": "https://ours.example/1"},
    {"id": "library", "text": ZH, "url": "https://ours.example/2"},
    {"id": "a1", "text": f"{EN} {on(SPORT, 0)}. {prose(1, 30)}", "url": "https://www.a.example/1"},
    {"id": "a2", "text": f"{on(SPORT, 1)}. {TRADITIONAL}", "url": "https://a.example/2"},
    {"id": "b1", "text": f"{on(MONEY, 0)}. {EN}", "url": "https://b.example/1"},
    {"id": "own", "text": on(MONEY, 1), "url": "https://c.example/1"},
]


@pytest.fixture(scope="module")
def planted(tmp_path_factory, shared_engine):
    home = tmp_path_factory.mktemp("kibana")
    with pytest.MonkeyPatch.context() as patch, Corpus.open(f"sqlite:///{home}/corpus.db", shared_engine.url) as corpus:
        patch.setenv("SIMLIB_HOME", str(home))
        Classifier.train(examples(Sport="sport", Money="money")).save()
        corpus.ingest([row | {"published": f"2024-01-0{day}"} for day, row in enumerate(ROWS, 1)])
        assert corpus.run().errors == {}
        yield corpus


@pytest.fixture(scope="module")
def objects(planted, shared_engine):
    found = kibana.prepare_objects(planted.database, shared_engine.url, "https://airflow.example/simlib")
    return {saved["id"]: saved for saved in found}


def of_type(objects, kind):
    return [saved for saved in objects.values() if saved["type"] == kind]


def view_of(objects, saved):
    [reference] = saved["references"]
    return objects[reference["id"]]["attributes"]


def columns_of(lens):
    [layer] = lens["attributes"]["state"]["datasourceStates"]["formBased"]["layers"].values()
    return [layer["columns"][name] for name in layer["columnOrder"]]


def ask(server, objects, saved, body):
    """Within the dashboard's span of time, as Kibana asks."""
    view, [dashboard] = view_of(objects, saved), of_type(objects, "dashboard")
    span = {"gte": dashboard["attributes"]["timeFrom"], "lte": dashboard["attributes"]["timeTo"]}
    return server.call("POST", f"/{view['title']}/_search", {"query": {"range": {view["timeFieldName"]: span}}} | body)


def test_every_field_that_the_objects_use_is_in_the_live_mappings_with_its_type(server, objects):
    def field(view, name):
        [found] = server.call("GET", f"/{view['title']}/_field_caps?fields={name}")["fields"][name].values()
        return KIBANA_TYPES.get(found["type"], found["type"]), found["aggregatable"]

    for view in (saved["attributes"] for saved in of_type(objects, "index-pattern")):
        assert field(view, view["timeFieldName"]) == ("date", True)
        for name, format in json.loads(view["fieldFormatMap"]).items():
            assert field(view, name)[0] == {"url": "string", "percent": "number"}[format["id"]]
        assert all(field(view, name) for name in json.loads(view["fieldAttrs"]))
    for lens in of_type(objects, "lens"):
        bucket, metric = columns_of(lens)
        assert field(view_of(objects, lens), bucket["sourceField"]) == (bucket["dataType"], True)
        assert field(view_of(objects, lens), metric["sourceField"]) == ("string", True)
    [search] = of_type(objects, "search")
    assert all(field(view_of(objects, search), name) for name in search["attributes"]["columns"])
    assert all(field(view_of(objects, search), name)[1] for name, _ in search["attributes"]["sort"])


def test_the_charts_count_the_planted_copies(server, objects):
    charts = {}
    for lens in of_type(objects, "lens"):
        bucket, metric = columns_of(lens)
        params, name = bucket["params"], {"field": bucket["sourceField"]}
        if bucket["operationType"] == "terms":
            name |= {"size": params["size"], "order": {params["orderBy"]["columnId"]: params["orderDirection"]}}
        else:
            name |= {"calendar_interval": f"1{params['interval']}"}
        copies = {{"unique_count": "cardinality"}[metric["operationType"]]: {"field": metric["sourceField"]}}
        body = {"size": 0, "aggs": {"chart": {bucket["operationType"]: name, "aggs": {"copies": copies}}}}
        buckets = ask(server, objects, lens, body)["aggregations"]["chart"]["buckets"]
        charts[lens["attributes"]["title"]] = [(each["key"], each["copies"]["value"]) for each in buckets]
    assert [count for _, count in charts.pop("Reuse over time")] == [3]
    assert charts == {
        "Documents with most matches": [("Bread (https://ours.example/1)", 2), ("https://ours.example/2", 1)],
        "Sites with most matches": [("a.example", 2), ("b.example", 1)],
        "Categories": [("Sport", 2), ("Money", 1)],
    }


def test_the_search_lists_each_passage_with_both_texts_and_a_link_to_its_report(server, objects, planted):
    [search] = of_type(objects, "search")
    body = {"fields": search["attributes"]["columns"], "sort": [dict(search["attributes"]["sort"])], "_source": False}
    hits = ask(server, objects, search, body)["hits"]["hits"]
    rows = [{name: value for name, [value] in hit["fields"].items()} for hit in hits]
    assert sorted((row["copy.text"], row["source.text"]) for row in rows) == sorted(
        [(EN[:-1], EN[:-1]), (EN[:-1], EN[:-1]), (prose(1, 30), prose(1, 30)), (TRADITIONAL[:-1], ZH[:-1])]
    )
    assert {build_report(planted.database, int(row["report"])).id for row in rows} == {"a1", "a2", "b1"}
    link = json.loads(view_of(objects, search)["fieldFormatMap"])["report"]["params"]["urlTemplate"]
    assert link == "https://airflow.example/simlib/reports/{{value}}"


def test_every_reference_resolves_and_the_dashboard_shows_every_chart_and_the_search(objects):
    assert all(
        objects[each["id"]]["type"] == each["type"] for saved in objects.values() for each in saved["references"]
    )
    [dashboard] = of_type(objects, "dashboard")
    by_name = {reference["name"]: reference["id"] for reference in dashboard["references"]}
    panels = json.loads(dashboard["attributes"]["panelsJSON"])
    shown = {by_name[f"{panel['panelIndex']}:{panel['panelRefName']}"] for panel in panels}
    assert shown == {saved["id"] for saved in of_type(objects, "lens") + of_type(objects, "search")}
    grids = [panel["gridData"] for panel in panels]
    cells = [(g["x"] + x, g["y"] + y) for g in grids for x in range(g["w"]) for y in range(g["h"])]
    assert len(cells) == len(set(cells)) and max(x for x, _ in cells) < 48


def test_install_uploads_the_objects_as_a_file(simlib, planted, shared_engine, monkeypatch):
    monkeypatch.setenv("SIMLIB_DATABASE_URL", f"sqlite:///{planted.database.location}")
    monkeypatch.setenv("SIMLIB_ELASTICSEARCH_URL", shared_engine.url)
    requests = []
    with serving(lambda request: requests.append(request) or (200, {"success": True})) as port:
        outcome = simlib("kibana", "install", "--overwrite", "--url", f"http://ed:s3cret@127.0.0.1:{port}/s/news/")
    [request] = requests
    assert (request.path, request.headers["kbn-xsrf"]) == ("/s/news/api/saved_objects/_import?overwrite=true", "true")
    form = message_from_bytes(f"content-type: {request.headers['content-type']}\r\n\r\n".encode() + request.body)
    [file] = form.get_payload()
    assert (file.get_param("name", header="content-disposition"), file.get_filename()) == ("file", "simlib.ndjson")
    assert file.get_payload() == simlib("kibana", "export").out
    assert f"http://127.0.0.1:{port}/s/news/app/dashboards#/view/{shared_engine.prefix}" in outcome.out


@pytest.mark.parametrize("lacking", [0, 2])
def test_install_adds_what_kibana_lacks_and_keeps_the_users_edits(objects, lacking):
    ours = list(objects.values())
    held = {each["id"]: "edited" for each in ours[lacking:]}

    def answer(request):
        sent = [json.loads(line) for line in request.body.splitlines() if line.startswith(b"{")]
        conflicts = [each["id"] for each in sent if each["id"] in held and "overwrite=true" not in request.path]
        if not conflicts:
            held.update({each["id"]: each for each in sent})
        errors = [{"id": id, "error": {"type": "conflict", "destinationId": f"new-{id}"}} for id in conflicts]
        return 200, {"success": not errors, "errors": errors}

    with serving(answer) as port:
        imported, dashboard = kibana.install(ours, f"http://127.0.0.1:{port}")
    assert [held[each["id"]] for each in ours] == ours[:lacking] + ["edited"] * (len(ours) - lacking)
    assert imported == lacking and dashboard.endswith(f"/view/new-{ours[-1]['id']}")


def test_an_import_that_fails_with_a_status_of_200_is_an_error(objects):
    answer = {"success": False, "errors": [{"id": "x", "type": "lens", "error": {"type": "missing_references"}}]}
    with serving(lambda _: (200, answer)) as port, pytest.raises(SimlibError, match="x: missing_references"):
        kibana.install(list(objects.values()), f"http://127.0.0.1:{port}")
