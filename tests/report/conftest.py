import pytest

from tests.services import need_browser


@pytest.fixture
def browser_page():
    chromium = need_browser()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1200, "height": 800})
        browser.close()
