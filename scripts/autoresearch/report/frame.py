"""Any page of ours: one HTML file that needs no network. Users' text enters it only through escaping."""

import base64
import hashlib
from typing import Any

from autoresearch.core.templating import render
from autoresearch.core.text import printable


def framed(template: str, lang: str, title: str, version: str = "", **values: Any) -> bytes:
    """`template` extends report/page/frame.html.j2, and fills its block `main`.

    With a `version`, the page keeps asking its server for a later one. Without, it has no script at all.
    """
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
    script = "\n".join(render(f"report/page/{name}.js") for name in ("live", "review")) if version else ""
    if script:
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy += f"; connect-src 'self'; script-src 'sha256-{digest}'"
    page = render(template, lang=lang, title=title, policy=policy, script=script, version=version, **values)
    return printable(page).encode("utf-8", "replace") + b"\n"
