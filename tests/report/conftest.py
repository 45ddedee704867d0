import os
import threading

import pytest

from autoresearch.cli.report import loader
from autoresearch.report.server import PageServer
from benchmarks.page import has_browser, has_firefox, open_browser, open_firefox


@pytest.fixture(scope="session")
def chromium():
    if not has_browser() and not os.environ.get("CI"):
        pytest.skip("chromium and chromedriver are not on PATH")
    with open_browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox():
    if not has_firefox():
        pytest.skip("firefox and geckodriver are not on PATH")
    with open_firefox() as browser:
        yield browser


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    opened = request.getfixturevalue(request.param)
    if request.param == "chromium":
        opened.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    opened.set_window_size(1280, 800)
    yield opened
    opened.get("about:blank")
    if request.param == "chromium":
        assert not [entry for entry in opened.get_log("browser") if entry["source"] != "network"]


@pytest.fixture
def serve():
    """Serves a skill's runs as `report --serve` does, in this process, and gives the address."""
    running = []

    def start(skill):
        server = PageServer(loader(skill / "evals"))
        running.append((server, threading.Thread(target=server.serve_forever)))
        running[-1][1].start()
        return server.url

    yield start
    for server, thread in running:
        server.shutdown()
        thread.join()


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
