"""Serve a run's page, live, and carry out the review made on it, for whoever has the printed address."""

import hashlib
import json
import secrets
import socket
import threading
from http import HTTPStatus

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from autoresearch.changelog import Changelog
from autoresearch.core.errors import AutoresearchError
from autoresearch.report import actions
from autoresearch.report.blind_view import blind_page
from autoresearch.report.frame import framed
from autoresearch.report.html import page_of
from autoresearch.report.present import Load
from autoresearch.skill_loader import load_skill

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class PageServer:
    """`lang` is for the page that waits for a run."""

    def __init__(self, load: Load, port: int = 0, lang: str = "en") -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            raise AutoresearchError(f"Cannot listen on port {port} ({error}). Give another --port, or none.") from None
        # In the address and not in a cookie, which a browser would also send to other ports of this machine.
        self._token = secrets.token_urlsafe(24)
        self._address = f"/?token={self._token}"
        self.url = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}{self._address}"
        self._secret = secrets.token_bytes()
        self._load, self._lang = load, lang
        self._busy = threading.Lock()  # Matplotlib draws one chart at a time, and one action is done at a time
        self._latest = ("", b"")
        app = Starlette(
            routes=[Route("/", self._show, methods=["GET"]), Route("/", self._act, methods=["POST"])],
            middleware=[Middleware(BaseHTTPMiddleware, dispatch=self._guard)],
        )
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", proxy_headers=False)
        self._server = uvicorn.Server(config)

    def serve_forever(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def shutdown(self) -> None:
        self._server.should_exit = True

    async def _guard(self, request: Request, proceed: RequestResponseEndpoint) -> Response:
        host = request.headers.get("Host", "")
        # A web site can point its own name at this machine, but its requests then carry that name.
        addressed_here = host.partition(":")[0].lower() in (LOOPBACK, "localhost")
        from_here = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        has_token = secrets.compare_digest(request.query_params.get("token", "").encode(), self._token.encode())
        if addressed_here and from_here and has_token:
            response = await proceed(request)
        else:
            response = PlainTextResponse("Open the address that `autoresearch report` printed.", HTTPStatus.FORBIDDEN)
        response.headers.update(HEADERS)
        return response

    def _show(self, request: Request) -> Response:
        with self._busy:
            blind = "blind" in request.query_params
            try:
                log, waiting = self._load(request.query_params.get("run"))[1], ""
            except (AutoresearchError, OSError) as error:
                log, waiting = None, str(error)
            version = f'"{hashlib.sha256(json.dumps([log, waiting, blind]).encode()).hexdigest()[:16]}"'
            if request.headers.get("If-None-Match") == version:
                return Response(status_code=HTTPStatus.NOT_MODIFIED)
            if version != self._latest[0]:
                self._latest = version, self._page(log, waiting, blind, version)
            return HTMLResponse(self._latest[1], headers={"ETag": version})

    def _page(self, log: Changelog | None, waiting: str, blind: bool, version: str) -> bytes:
        if log is None:
            return framed("report/page/waiting.html.j2", self._lang, "…", version, reason=waiting)
        return blind_page(log, version, self._address, self._secret) if blind else page_of(log, version, self._address)

    async def _act(self, request: Request) -> Response:
        # Another site's form cannot send this type, and its scripts would need a permission that is never given.
        if request.headers.get("Content-Type", "").partition(";")[0] != "application/json":
            return JSONResponse({"said": ["Send JSON."]}, HTTPStatus.UNSUPPORTED_MEDIA_TYPE)
        try:
            action = actions.ACTION.validate_json(await request.body())
            return JSONResponse({"said": await run_in_threadpool(self._carry_out, action)})
        except ValidationError as error:
            return JSONResponse({"said": [each["msg"] for each in error.errors()]}, HTTPStatus.BAD_REQUEST)
        except (AutoresearchError, OSError) as error:
            return JSONResponse({"said": [str(error).encode(errors="replace").decode()]}, HTTPStatus.CONFLICT)

    def _carry_out(self, action: actions.Action) -> list[str]:
        with self._busy:
            folder, log = self._load(action.run)
            if log["kind"] != "skill":
                raise AutoresearchError("Only a run on a skill can be reviewed here.")
            return actions.act(action, load_skill(str(folder.parents[2])), folder, log, self._secret)
