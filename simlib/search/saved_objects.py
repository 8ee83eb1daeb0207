"""Kibana's saved objects for one corpus, in the form that Kibana 8.9 exports, which later versions migrate."""

from typing import Any, NamedTuple

import msgspec

from simlib.search.indices import Indices
from simlib.search.mappings import Kind

SavedObject = dict[str, Any]

CORE_VERSION = "8.8.0"
TYPE_VERSIONS = {"index-pattern": "8.0.0", "search": "8.0.0", "lens": "8.9.0", "dashboard": "8.9.0"}
COLUMNS = {
    "report": "Report",
    "copy.name": "Document",
    "copy.text": "Its text",
    "source.name": "Shares text with",
    "source.text": "The other's text",
    "score": "Share of the document",
    "kind": "Kind",
    "order_uncertain": "Order uncertain",
    "review": "Review",
}
TOP = 15  # rows or bars in a ranking
WIDTH, HEIGHT = 48, 15  # of Kibana's grid, and of a chart on it
_INDEX_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"
_EVERYTHING = {"query": {"query": "", "language": "kuery"}}


class Chart(NamedTuple):
    """Copies counted by one field."""

    name: str
    title: str
    field: str
    label: str
    series: str | None
    """None for a table."""
    width: int


CHARTS = [
    Chart("over-time", "Reuse over time", "found", "Found", "bar_stacked", WIDTH),
    Chart("sources", "Documents with most matches", "source.name", "Document", None, WIDTH // 2),
    Chart("sites", "Sites with most matches", "copy.site", "Site", "bar_horizontal", WIDTH // 4),
    Chart("categories", "Categories", "copy.category", "Category", "bar_horizontal", WIDTH // 4),
]


def build_saved_objects(indices: Indices, report_url: str) -> list[SavedObject]:
    """Return the objects, the dashboard last. Their ids begin as the indices' names do, so corpora can share Kibana."""
    address = f"{report_url}/reports/{{{{value}}}}"
    link = {"id": "url", "params": {"urlTemplate": address, "labelTemplate": "Report {{value}}"}}
    share = {"id": "percent", "params": {"pattern": "0%"}}
    documents = _data_view(indices, "documents", "date", {"report": link}, {})
    passages = _data_view(indices, "passages", "found", {"report": link, "score": share}, COLUMNS)
    charts, search = [_lens(indices, chart, passages) for chart in CHARTS], _search(indices, passages)
    panels = [*zip(charts, (chart.width for chart in CHARTS), strict=True), (search, WIDTH)]
    return [documents, passages, search, *charts, _dashboard(indices, panels)]


def _data_view(indices: Indices, kind: Kind, time: str, formats: SavedObject, labels: dict[str, str]) -> SavedObject:
    attributes = {
        "title": indices.alias(kind),
        "name": f"{kind.capitalize()} ({indices.stem})",
        "timeFieldName": time,
        "fieldFormatMap": _json(formats),
        "fieldAttrs": _json({field: {"customLabel": label} for field, label in labels.items()}),
    }
    return _saved("index-pattern", indices.alias(kind), attributes, [])


def _search(indices: Indices, view: SavedObject) -> SavedObject:
    source = _EVERYTHING | {"filter": [], "indexRefName": _INDEX_REFERENCE}
    attributes = {
        "title": f"Matched passages ({indices.stem})",
        "description": "Each shared passage, in both documents.",
        "columns": list(COLUMNS),
        "sort": [["found", "desc"]],
        "kibanaSavedObjectMeta": {"searchSourceJSON": _json(source)},
    }
    return _saved("search", f"{indices.stem}-matched-passages", attributes, [_reference(_INDEX_REFERENCE, view)])


def _lens(indices: Indices, chart: Chart, view: SavedObject) -> SavedObject:
    """Return a chart. A copy has a row for each passage, but counts once."""
    if chart.field == view["attributes"]["timeFieldName"]:
        bucket = _column(chart.label, chart.field, "date_histogram", "date", "interval")
        bucket["params"] = {"interval": "d", "includeEmptyRows": True}
    else:
        bucket = _column(chart.label, chart.field, "terms", "string", "ordinal")
        bucket["params"] = {"size": TOP, "orderBy": {"type": "column", "columnId": "copies"}, "orderDirection": "desc"}
    copies = _column("Matching documents", "copy.name", "unique_count", "number", "ratio")
    columns = {"bucket": bucket, "copies": copies}
    layer: SavedObject = {"layerId": "layer", "layerType": "data"}
    if chart.series:
        layer |= {"seriesType": chart.series, "xAccessor": "bucket", "accessors": ["copies"]}
        legend = {"isVisible": False, "position": "right"}
        shown = {"preferredSeriesType": chart.series, "layers": [layer], "legend": legend, "valueLabels": "hide"}
    else:
        shown = layer | {"columns": [{"columnId": name} for name in columns]}
    layers = {"layer": {"columnOrder": list(columns), "columns": columns, "incompleteColumns": {}}}
    state = _EVERYTHING | {"filters": [], "datasourceStates": {"formBased": {"layers": layers}}, "visualization": shown}
    kind = "lnsXY" if chart.series else "lnsDatatable"
    attributes = {"title": chart.title, "description": "", "visualizationType": kind, "state": state}
    references = [_reference("indexpattern-datasource-layer-layer", view)]
    return _saved("lens", f"{indices.stem}-{chart.name}", attributes, references)


def _column(label: str, field: str, operation: str, data_type: str, scale: str) -> SavedObject:
    about = {"label": label, "customLabel": True, "sourceField": field, "operationType": operation}
    return about | {"dataType": data_type, "scale": scale, "isBucketed": data_type != "number"}


def _dashboard(indices: Indices, shown: list[tuple[SavedObject, int]]) -> SavedObject:
    panels, references, filled = [], [], 0
    for place, (saved, width) in enumerate(shown, 1):
        row, x = divmod(filled, WIDTH)
        height = HEIGHT * (2 if saved["type"] == "search" else 1)
        grid, name = {"x": x, "y": row * HEIGHT, "w": width, "h": height, "i": str(place)}, f"panel_{place}"
        panel = {"type": saved["type"], "gridData": grid, "panelIndex": str(place), "panelRefName": name}
        panels.append(panel | {"version": TYPE_VERSIONS["dashboard"], "embeddableConfig": {}})
        references.append(_reference(f"{place}:{name}", saved))
        filled += width
    attributes = {
        "title": f"Reuse ({indices.stem})",
        "description": "Shared text, by the day on which simlib found it.",
        "panelsJSON": _json(panels),
        "optionsJSON": _json({"useMargins": True, "hidePanelTitles": False}),
        "timeRestore": True,
        "timeFrom": "now-30d/d",
        "timeTo": "now",
        "kibanaSavedObjectMeta": {"searchSourceJSON": _json(_EVERYTHING | {"filter": []})},
    }
    return _saved("dashboard", f"{indices.stem}-reuse", attributes, references)


def _saved(kind: str, id: str, attributes: SavedObject, references: list[SavedObject]) -> SavedObject:
    versions = {"coreMigrationVersion": CORE_VERSION, "typeMigrationVersion": TYPE_VERSIONS[kind]}
    return {"type": kind, "id": id, "attributes": attributes, "references": references} | versions


def _reference(name: str, saved: SavedObject) -> SavedObject:
    return {"name": name, "type": saved["type"], "id": saved["id"]}


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
