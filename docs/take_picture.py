"""Take images/page.png from a skill's newest run, as `report --serve` shows it: `python -m docs.take_picture SKILL`."""

import sys
import threading
from pathlib import Path

from autoresearch.cli.report import loader
from autoresearch.report.server import PageServer
from autoresearch.skill_loader import load_skill
from benchmarks.page import open_browser

PICTURE = Path(__file__).parent / "images" / "page.png"


def main(skill: str) -> None:
    server = PageServer(loader(load_skill(skill).evals, lang="en"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with open_browser() as browser:
        screen = {"width": 1080, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.get(server.url)
        bottom = browser.execute_script("return document.querySelector('.tiles').getBoundingClientRect().bottom")
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen | {"height": round(bottom) + 8})
        browser.save_screenshot(PICTURE)


if __name__ == "__main__":
    main(sys.argv[1])
