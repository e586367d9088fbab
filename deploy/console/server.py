"""Serving the pages, and who may reach them.

It stands in front of every page, file and websocket.
"""

import asyncio
import contextlib
import gc
import hmac
import os
import re
import socket
from collections.abc import Awaitable, Callable, Collection
from ipaddress import ip_address
from urllib.parse import parse_qs, quote

import uvicorn
from fastapi import FastAPI
from nicegui import ui
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deploy.console.pages.routes import register
from deploy.console.run import Run
from deploy.console.settings import ConsoleSettings
from deploy.runtime import sockets
from perception import limits
from perception.errors import InputError

_LOCAL = {"localhost", "127.0.0.1", "[::1]"}
_NUMERIC = re.compile(r"\d+\.\d+\.\d+\.\d+|\[[0-9a-f:.]+\]")
_LONGEST_LOGIN = 2000
_REMEMBERED_S = 30 * 86_400
_HEADERS = {
    # Vue compiles its templates in the page, hence the two "unsafe" words. Nothing loads from anywhere else.
    "content-security-policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_LOGIN = """<!doctype html><meta name=viewport content="width=device-width"><title>Usher</title>
<body style="font:16px system-ui;background:#f3f4f6;color:#1b2330;display:grid;place-items:center;height:90vh">
<form method=post action=/login
 style="display:grid;gap:14px;background:#fff;padding:32px;border-radius:14px;width:300px">
<b style="font-size:22px">Usher</b><label for=token>{}</label>
<input id=token name=token type=password autofocus style="font:inherit;padding:10px">
<button style="font:inherit;padding:11px;border:0;border-radius:8px;background:#2b5cc4;color:#fff">Log in</button>"""
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#2b5cc4"/>'
    '<path d="M10 8v10a6 6 0 0 0 12 0V8" fill="none" stroke="#fff" stroke-width="4" stroke-linecap="round"/></svg>'
)


class AccessControl:
    def __init__(self, app: ASGIApp, settings: ConsoleSettings, token: str | None, port: int) -> None:
        self._app, self._token, self._cookie = app, token, f"usher{port}"
        machine = socket.gethostname().lower()
        beyond = {machine, f"{machine}.local", *map(str.lower, settings.names)}
        self._names: Collection[str] = _LOCAL if settings.is_private else _LOCAL | beyond

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = None if scope["type"] == "lifespan" else await self._intercept(scope, receive)
        if answer and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (answer or self._app)(scope, receive, send_with_headers)

    async def _intercept(self, scope: Scope, receive: Receive) -> Response | None:
        """The answer to a request that may not go on."""
        request = HTTPConnection(scope)
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        # Another site can point a name of its own at this computer, but it cannot do that with a number.
        if (name := re.sub(r":\d+$", "", host)) not in self._names and not _NUMERIC.fullmatch(name):
            return PlainTextResponse("Unknown host name; console.names in site.toml lists the allowed ones.", 403)
        foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        followed_link = request.headers.get("sec-fetch-dest") == "document"
        if (origin is not None and origin.lower().partition("://")[2] != host) or (foreign and not followed_link):
            return PlainTextResponse("Other sites may not use the console.", 403)
        if self._token is None:
            return None
        offered = request.query_params.get("token")
        if scope.get("method") == "POST" and scope["path"] == "/login":
            length = request.headers.get("content-length", "")
            fits = length.isdecimal() and int(length) <= _LONGEST_LOGIN
            form = parse_qs((await Request(scope, receive).body()).decode("latin-1")) if fits else {}
            offered = form.get("token", [""])[0]
        if offered is not None:
            return self._log_in(offered)
        if hmac.compare_digest(request.cookies.get(self._cookie, "").encode(), _proof(self._token).encode()):
            return None
        return HTMLResponse(_LOGIN.format("Enter the staff token."), 401)

    def _log_in(self, offered: str) -> Response:
        if not hmac.compare_digest(_proof(offered), _proof(self._token or "")):
            return HTMLResponse(_LOGIN.format("That is not the token. Try again."), 401)
        response = RedirectResponse("/", 303)
        response.set_cookie(self._cookie, _proof(offered), _REMEMBERED_S, httponly=True, samesite="lax")
        return response


def _proof(token: str) -> str:
    return hmac.new(token.encode(), b"usher console", "sha256").hexdigest()


def serve(run: Run, settings: ConsoleSettings, token: str | None, beside: Callable[[str], Awaitable[None]]) -> None:
    """Until `beside`, which is given the address once it answers, returns."""
    listener = _listening(settings)
    port, where = listener.getsockname()[1], ip_address(settings.listen)
    host = socket.gethostname() if where.is_unspecified else sockets.as_host(where)
    # A token that the site chose is a lasting secret, so it stays out of logs.
    address = f"http://{host}:{port}/" + (f"?token={quote(token)}" if token and not settings.token else "")
    register(run)
    app = FastAPI(openapi_url=None)
    ui.run_with(
        app,
        title=run.title,
        favicon=ICON,
        language="en-GB",
        tailwind=False,
        binding_refresh_interval=None,
        gzip_middleware_factory=None,
        reconnect_timeout=10.0,
        show_welcome_message=False,
    )
    config = uvicorn.Config(
        AccessControl(app, settings, token, port),
        http="h11",
        ws_max_size=limits.MB,
        log_level="error",
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    # A full collection of all that was imported would hold up a page for a tenth of a second.
    gc.freeze()
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_together(uvicorn.Server(config), listener, lambda: beside(address)))


async def _together(server: uvicorn.Server, listener: socket.socket, beside: Callable[[], Awaitable[None]]) -> None:
    async def accompany() -> None:
        while not server.started:
            await asyncio.sleep(0.02)
        try:
            await beside()
        finally:
            server.should_exit = True

    company = asyncio.create_task(accompany())
    await server.serve([listener])
    if company.done():
        company.result()


def _listening(settings: ConsoleSettings) -> socket.socket:
    # In tens, so as to leave the kiosk its port.
    ports = *range(settings.port, 65536, 10)[:20], 0
    try:
        return sockets.listener(ip_address(settings.listen), ports)
    except OSError as error:
        where = f"{settings.listen}, port {settings.port}"
        raise InputError(f"the console cannot listen on {where}: {os.strerror(error.errno or 0)}.") from error
