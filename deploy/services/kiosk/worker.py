"""The kiosk's process."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from deploy.robots.peripherals import FaceState
from deploy.runtime.channel import Channel
from deploy.runtime.service import Setup
from deploy.services.kiosk.address import address_of, is_configured, key_of, listening
from deploy.services.kiosk.display import Displays
from deploy.services.kiosk.pages import Pages


def serve(channel: Channel, setup: Setup) -> None:
    """Receives `Displays` and `FaceState`. Sends its address, and then what visitors tap and type."""
    site, key = setup.site, key_of(setup.site)
    pages = Pages(site, key, lambda: setup.now(setup.clock()), channel.send, in_experiment=bool(setup.experiment))
    # Links that hosts already have, and a tablet's bookmark, name the site's own port.
    listener = listening(site, any_port=setup.scripted or not is_configured(site))
    with served(pages, listener, channel.pulse):
        channel.send(address_of(site, listener.getsockname()[1], key))
        while not channel.closed.is_set():
            for message in channel.receive(1.0, pulse=False):
                if isinstance(message, FaceState):
                    pages.face.expression = message
                else:
                    assert isinstance(message, Displays)
                    pages.displays = message


@contextmanager
def served(pages: Pages, listener: socket.socket, pulse: Callable[[], None] = lambda: None) -> Iterator[None]:
    """`pulse` is called every second by the loop that serves the pages."""

    async def notify() -> None:
        pulse()

    # h11 limits a request's headers, and the default parser does not.
    config = uvicorn.Config(
        pages.app,
        http="h11",
        log_level="error",
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=1,
        callback_notify=notify,
        timeout_notify=0,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
        listener.close()
        pages.close()
