import json
import re

import pytest

from simlib.fetching.renderer import open_renderer
from tests.services import need_browser
from tests.sites import Reply, Site, redirect


@pytest.fixture(scope="module")
def site():
    with Site() as running:
        yield running


@pytest.fixture(scope="module")
def render(site):
    need_browser()
    with open_renderer([site.url]) as running:
        yield running


def box_of(html, id):
    return list(map(int, re.search(f'id="{id}"[^>]*data-simlib-box="([^"]*)"', html)[1].split()))


def test_a_page_is_measured_after_its_own_scripts_and_styles_have_filled_it_in(render, site):
    site.routes |= {
        "/old.css": redirect("/new.css"),
        "/new.css": Reply(
            "#a {width: 300px; font: bold 20px serif} #b {display: none}", headers={"Content-Type": "text/css"}
        ),
        "/posts": Reply(json.dumps("很好吃")),
    }
    script = "<script>fetch('/posts').then(r => r.json()).then(text => a.textContent = text)</script>"
    html = render(f'<link rel=stylesheet href=/old.css><p id="a"></p><p id="b">x</p>{script}', f"{site.url}/")
    assert ("很好吃" in html, box_of(html, "a")[2], box_of(html, "a")[4:], box_of(html, "b")[6]) == (
        True,
        300,
        [20, 700, 1],
        0,
    )


def test_a_page_reaches_no_other_private_address_and_a_saved_one_nothing(render, site):
    with Site({"/": "inside"}) as inner:
        site.routes["/away"] = redirect(f"{inner.url}/")
        html = f"""<link rel=preconnect href="{inner.url}"><link rel=prefetch href="{inner.url}/">
            <img src="{inner.url}/"><iframe src="{inner.url}/"></iframe><script src="{site.url}/away"></script>
            <p>Stays</p><script>
            fetch("{inner.url}/"); new WebSocket("ws://127.0.0.1:{inner.port}/"); navigator.sendBeacon("{inner.url}/");
            new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://127.0.0.1:{inner.port}/")'])));
            onload = () => location = "{inner.url}/"</script>"""
        site.requests.clear()
        assert "Stays" in render(html) and not site.requests
        assert "Stays" in render(html, f"{site.url}/") and site.paths == ["/away"]
        assert not inner.requests


def test_an_endless_script_costs_one_page(render):
    with pytest.raises(ValueError, match="took more than 2 s"):
        render("<script>while (true);</script>", timeout_s=2)
    assert "Next" in render("<p>Next</p>")
