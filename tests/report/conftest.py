import os

import pytest

from benchmarks.page import has_browser, open_browser


@pytest.fixture(scope="session")
def chromium():
    if not has_browser() and not os.environ.get("CI"):
        pytest.skip("chromium and chromedriver are not on PATH")
    with open_browser() as browser:
        yield browser


@pytest.fixture
def show(chromium, tmp_path):
    """Opens a page, given as its text or its address, and afterwards checks that the browser had no complaint."""

    def open_page(page, width=1200, scheme="light"):
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 600}
        chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        chromium.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        if isinstance(page, bytes):
            (tmp_path / "page.html").write_bytes(page)
            page = (tmp_path / "page.html").as_uri()
        chromium.get("about:blank")
        chromium.get(page)
        return chromium

    yield open_page
    chromium.get("about:blank")
    assert not chromium.get_log("browser")
