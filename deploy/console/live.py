"""The console's process, beside a ticking tree or over a recording."""

import asyncio
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from deploy.console import PORT, server
from deploy.console.feed import OPEN_BROWSER, Boards, Playbill, Profile, Serving, Undismissed, token_for
from deploy.console.run import Run
from deploy.console.settings import ConsoleSettings
from deploy.console.videos import Videos
from deploy.runtime.channel import Channel
from deploy.runtime.service import Setup
from deploy.runtime.sockets import open_browser
from deploy.site.erasures import Erasures
from deploy.site.folder import Site
from trees.engine.moment import Moment
from trees.recording.archive import Archive
from trees.recording.format import segments
from trees.recording.timeline import Recent

ERASURES_EVERY_S = 2.0


def serve(channel: Channel, setup: Setup, token: str | None) -> None:
    site = setup.site
    run = Run(site.config.name, setup.spec, Recent(), site.config, setup.began, site, setup, channel.send)
    # Building the tree also imports the site's extensions, with their keys and panels.
    engine = run.spare_engine()

    def forget() -> None:
        files = partial(segments, site.recordings, setup.began)
        run.timeline = Recent(Archive(files, engine) if site.settings.running.record else None, setup.spec)

    async def beside(address: str) -> None:
        async with asyncio.TaskGroup() as tasks:
            forgetting = tasks.create_task(_on_erasure(setup, forget))
            await _follow(channel, run, address)
            forgetting.cancel()

    forget()
    server.serve(run, site.table(ConsoleSettings), token, beside)


async def _on_erasure(setup: Setup, forget: Callable[[], None]) -> None:
    erasures = Erasures(setup.site)
    while True:
        if erasures.happened():
            forget()
        await asyncio.sleep(ERASURES_EVERY_S)


async def _follow(channel: Channel, run: Run, address: str) -> None:
    channel.send(Serving(address))
    boards = Boards()
    while not channel.closed.is_set():
        for message in await asyncio.to_thread(channel.receive, 1.0):
            match message:
                case Moment():
                    assert isinstance(run.timeline, Recent)
                    run.timeline.add(boards.filled(message))
                case Profile():
                    run.profile = partial(Profile, **vars(message))
                case Playbill():
                    run.playbill = message
                case Undismissed():
                    run.alerts = message.alerts
                case Videos():
                    run.videos = message.videos
                case _ if message == OPEN_BROWSER:
                    is_demo = run.setup and run.setup.scripted
                    open_browser(urlsplit(address)._replace(path="/robot").geturl() if is_demo else address)
        run.wake()


def show(path: Path, site: Site | None, port: int = PORT, beside: tuple[Path, ...] = (), first_tab: str = "") -> None:
    """Until Ctrl-C, to this computer only."""
    run = Run.of_recording(path, site)
    run.beside, run.first_tab = beside, first_tab
    if run.config and run.profile is Profile:
        print("Recorded with a different tree, so it cannot be forked; --site adds a site's branches.", file=sys.stderr)
    settings = ConsoleSettings(port=port)
    page = "debugger" if first_tab and run.config else ""
    server.serve(run, settings, token_for(settings), lambda address: server.announce(address + page))
