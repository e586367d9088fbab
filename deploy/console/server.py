"""Serving the pages."""

import asyncio
import contextlib
import gc
import os
import socket
import sys
from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI
from nicegui import run as background
from nicegui import ui

from deploy.console.access import AccessControl, close_ended_pages, guard_sockets
from deploy.console.pages.routes import register
from deploy.console.run import Run
from deploy.console.sessions import Sessions
from deploy.console.settings import ConsoleSettings
from deploy.runtime import sockets
from perception import limits
from perception.errors import InputError

ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#2b5cc4"/>'
    '<path d="M10 8v10a6 6 0 0 0 12 0V8" fill="none" stroke="#fff" stroke-width="4" stroke-linecap="round"/></svg>'
)
RECONNECT_S = 10.0
"""For how long a page is kept after its browser has gone."""


def serve(run: Run, settings: ConsoleSettings, token: str | None, beside: Callable[[str], Awaitable[None]]) -> None:
    """Until `beside`, which is given the address once it answers, returns."""
    listener = _listening(settings)
    port, where = listener.getsockname()[1], ip_address(settings.listen)
    host = socket.gethostname() if where.is_unspecified else sockets.as_host(where)
    # A token that the site chose is a lasting secret, so it stays out of logs.
    address = f"http://{host}:{port}/" + (f"?token={quote(token)}" if token and not settings.token else "")
    run.sessions = sessions = Sessions(token, run.setup.site if run.setup else None)
    register(run)
    guard_sockets(sessions)
    # Its pool is never used, and for any other method Python would start a process to watch over it.
    background.process_pool_start_method = "fork"
    app = FastAPI(openapi_url=None)
    ui.run_with(
        app,
        title=run.title,
        favicon=ICON,
        language="en-GB",
        tailwind=False,
        binding_refresh_interval=None,
        gzip_middleware_factory=None,
        reconnect_timeout=RECONNECT_S,
        show_welcome_message=False,
    )
    config = uvicorn.Config(
        AccessControl(app, settings, sessions, port, run.title),
        http="h11",
        ws_max_size=limits.MB,
        log_level="error",
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    # A full collection of all that was imported would hold up a page for a tenth of a second.
    gc.freeze()
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_together(uvicorn.Server(config), listener, sessions, lambda: beside(address)))


async def announce(address: str, *more: str) -> None:
    """For a console that is a command of its own: say where it is, open it, and go on until Ctrl-C."""
    print(f"The console is at {address}", *more, "Ctrl-C closes it.", sep="\n", file=sys.stderr, flush=True)
    sockets.open_browser(address)
    await asyncio.Event().wait()


async def _together(
    server: uvicorn.Server, listener: socket.socket, sessions: Sessions, beside: Callable[[], Awaitable[None]]
) -> None:
    async def accompany() -> None:
        while not server.started:
            await asyncio.sleep(0.02)
        try:
            await beside()
        finally:
            server.should_exit = True

    company, closing = asyncio.create_task(accompany()), asyncio.create_task(close_ended_pages(sessions))
    await server.serve([listener])
    closing.cancel()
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
