"""The console's process, beside a ticking tree."""

import asyncio
from functools import partial

from deploy.console import server
from deploy.console.feed import OPEN_BROWSER, Boards, Playbill, Profile, Served, token_for
from deploy.console.run import Run
from deploy.console.settings import ConsoleSettings
from deploy.processes.link import Link
from deploy.runtime.service import Setup
from knowledge.reasons.records import Outline
from trees.engine.archive import Archive
from trees.engine.moment import Moment
from trees.engine.recording.format import segments
from trees.engine.timeline import Recent
from trees.engine.transcript import lines_of

MOST_ALERTS = 20


def serve(link: Link, setup: Setup, token: str | None) -> None:
    site = setup.site
    run = Run(site.policy.name, setup.outline, Recent(), site.policy, setup.began, site, setup, link.send)
    # Building the tree also imports the site's extensions, with their keys and panels.
    engine = run.spare_engine()
    if site.settings.running.record:
        run.timeline = Recent(Archive(partial(segments, site.recordings, setup.began), engine))
    server.serve(run, site.settings.console, token, partial(_follow, link, run))


def serve_tree(link: Link, outline: Outline, settings: ConsoleSettings) -> None:
    """For a tree that is not Usher's."""
    run = Run(outline[0].name, outline, Recent(), send=link.send)
    server.serve(run, settings, token_for(settings), partial(_follow, link, run))


async def _follow(link: Link, run: Run, address: str) -> None:
    link.send(Served(address))
    boards = Boards()
    while not link.closed.is_set():
        for message in await asyncio.to_thread(link.receive, 1.0):
            match message:
                case Moment():
                    _add(run, boards.filled(message))
                case Profile():
                    run.profile = partial(Profile, **vars(message))
                case Playbill():
                    run.playbill = message
                case tuple():
                    run.outline, run.timeline = message, Recent()
                case _ if message == OPEN_BROWSER:
                    server.open_browser(address)
        run.wake()


def _add(run: Run, moment: Moment) -> None:
    assert isinstance(run.timeline, Recent)
    if len(moment.statuses) != len(run.outline) or moment.t < run.timeline.span[1]:
        return  # It overtook, or was overtaken by, the news that an attached tree has changed its shape.
    run.timeline.add(moment)
    for line in lines_of(moment):
        if line.kind == "alert":
            others = [alert for alert in run.alerts if (alert.title, alert.text) != (line.title, line.text)]
            run.alerts = sorted([line, *others], key=lambda alert: not alert.urgent)[:MOST_ALERTS]
