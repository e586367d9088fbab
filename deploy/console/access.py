"""Who may reach the console. It stands in front of every page, file and websocket."""

import asyncio
import re
import socket
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from jinja2 import Environment, FileSystemLoader
from nicegui import Client, core
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deploy.console.reloading import RELOAD
from deploy.console.sessions import LASTS_S, Sessions
from deploy.console.settings import ConsoleSettings
from deploy.office.accounts import log_in_name
from knowledge.storage.database import UNUSABLE

MOST_TRIES, TRIES_WITHIN_S = 5, 60.0
"""Wrong passwords for one name from one address."""
CHECK_EVERY_S = 0.5
_LOCAL = {"localhost", "127.0.0.1", "[::1]"}
_NUMERIC = re.compile(r"\d+\.\d+\.\d+\.\d+|\[[0-9a-f:.]+\]")
_OWN_PAGE = re.compile(r"/(?!log(in|out))[a-z]*(\?[\w=&.%+-]*)?", re.ASCII)
_LONGEST_FORM = 8000
_HEADERS = {
    # Vue compiles its templates in the page, hence the two "unsafe" words. Nothing loads from anywhere else.
    "content-security-policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_DOOR = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True).get_template("login.html")


class AccessControl:
    """A request that it lets through has a `user`, and that user's cookie as its `auth`."""

    def __init__(self, app: ASGIApp, settings: ConsoleSettings, sessions: Sessions, port: int, title: str) -> None:
        self._app, self._sessions, self._cookie, self._title = app, sessions, f"usher{port}", title
        machine = socket.gethostname().lower()
        beyond = {machine, f"{machine}.local", *map(str.lower, settings.names)}
        self._names: Collection[str] = _LOCAL if settings.is_private else _LOCAL | beyond
        self._tries: list[tuple[float, object]] = []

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
        if refusal := self._foreign(request):
            return PlainTextResponse(refusal, 403)
        cookie, posted_to = request.cookies.get(self._cookie, ""), scope.get("method") == "POST" and scope["path"]
        if posted_to == "/logout":
            await asyncio.to_thread(self._sessions.end, cookie)
            (response := RedirectResponse("/", 303)).delete_cookie(self._cookie)
            return response
        if posted_to == "/login":
            return await self._log_in(request, await _form(Request(scope, receive)))
        if "token" in request.query_params and self._sessions.token:
            return await self._log_in(request, {"token": request.query_params["token"], "next": scope["path"]})
        scope["user"], scope["auth"] = self._sessions.user_of(cookie), cookie
        if not request.user:
            return self._door({"next": f"{scope['path']}?{request.url.query}".rstrip("?")})
        if scope["path"] in ("/login", "/logout"):
            return RedirectResponse("/", 303)
        named = re.match("/_nicegui/client/([^/]+)", scope["path"])
        pages = [named[1]] if named else request.query_params.getlist("client_id")
        is_own = all(_may_use(self._sessions, scope, Client.instances[one]) for one in Client.instances.keys() & pages)
        return None if is_own else PlainTextResponse("This page is somebody else's.", 403)

    def _foreign(self, request: HTTPConnection) -> str:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        # Another site can point a name of its own at this computer, but it cannot do that with a number.
        if (name := re.sub(r":\d+$", "", host)) not in self._names and not _NUMERIC.fullmatch(name):
            return "Unknown host name; console.names in site.toml lists the allowed ones."
        foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        followed_link = request.headers.get("sec-fetch-dest") == "document"
        if (origin is not None and origin.lower().partition("://")[2] != host) or (foreign and not followed_link):
            return "Other sites may not use the console. A proxy in front of it has to pass on the Host header."
        return ""

    async def _log_in(self, request: HTTPConnection, form: dict[str, str]) -> Response:
        if "token" in form:
            if not (cookie := self._sessions.begin_by_token(form["token"])):
                return self._door(form, token_fault="That is not the token. Try again.")
        else:
            now, who = time.monotonic(), (request.client and request.client.host, log_in_name(form.get("name", "")))
            self._tries = [one for one in self._tries if now - one[0] < TRIES_WITHIN_S]
            if sum(one == who for _, one in self._tries) >= MOST_TRIES:
                return self._door(form, 429, fault="Too many wrong passwords. Wait a minute, and try again.")
            self._tries.append((now, who))
            if not (cookie := await asyncio.to_thread(self._sessions.begin, who[1], form.get("password", ""))):
                return self._door(form, fault="That name and password do not fit. Try again.")
            self._tries = [one for one in self._tries if one[1] != who]
        response = RedirectResponse(wanted if _OWN_PAGE.fullmatch(wanted := form.get("next", "")) else "/", 303)
        # Not every proxy says that it spoke HTTPS, but the browser does.
        is_https = "https" in (request.url.scheme, request.headers.get("origin", "").partition(":")[0])
        response.set_cookie(self._cookie, cookie, LASTS_S, secure=is_https, httponly=True, samesite="lax")
        return response

    def _door(self, form: dict[str, str], status: int = 401, **faults: str) -> Response:
        ways = {"accounts": bool(self._sessions.accounts), "token": bool(self._sessions.token)}
        page = _DOOR.render(title=self._title, name=form.get("name", ""), next=form.get("next", "/"), **ways, **faults)
        return HTMLResponse(page, status, {"cache-control": "no-store"})


async def _form(request: Request) -> dict[str, str]:
    length = request.headers.get("content-length", "")
    fits = length.isdecimal() and int(length) <= _LONGEST_FORM
    return dict(parse_qsl((await request.body()).decode("latin-1"), keep_blank_values=True)) if fits else {}


def for_administrators(title: str) -> Response:
    """The answer to a receptionist who asks for what is not theirs."""
    return HTMLResponse(_DOOR.render(title=title, refused=True), 403)


def _may_use(sessions: Sessions, scope: Scope, page: Client) -> bool:
    """A page acts as the user for whom it was built, so it obeys nobody else, and only while they stay logged in."""
    return all(sessions.user_of(one["auth"]) == page.request.user for one in (scope, page.request.scope))


def guard_sockets(sessions: Sessions) -> None:
    """Each message names its page, and NiceGUI would take its word for that."""

    def guarded(handler: Callable[[str, Any], Any]) -> Callable[[str, Any], Any]:
        async def handle(socket_id: str, message: Any) -> Any:
            page, environ = Client.instances.get(message["client_id"]), core.sio.get_environ(socket_id)
            if not (page and environ and _may_use(sessions, environ["asgi.scope"], page)):
                return False
            result = handler(socket_id, message)
            return await result if asyncio.iscoroutine(result) else result

        return handle

    for event in ("handshake", "event"):
        core.sio.on(event, guarded(core.sio.handlers["/"][event]))


async def close_ended_pages(sessions: Sessions) -> None:
    """Those whose user has logged out, lost their account or been given another role, here or at another desk."""
    while True:
        with suppress(*UNUSABLE):
            await asyncio.to_thread(sessions.refresh)
        for page in [one for one in Client.instances.values() if not _may_use(sessions, one.request.scope, one)]:
            await core.sio.emit("run_javascript", {"code": RELOAD}, room=page.id)
            # NiceGUI deletes a page that has no socket, and fails if that has been done already.
            for socket_id, _ in list(core.sio.manager.get_participants("/", page.id)):
                await core.sio.disconnect(socket_id)
        await asyncio.sleep(CHECK_EVERY_S)
