"""A recording in the console."""

import asyncio
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from deploy.console import server
from deploy.console.feed import Profile, token_for
from deploy.console.run import Run
from deploy.console.settings import ConsoleSettings
from deploy.site.folder import Site
from perception.errors import InputError
from trees.recording.archive import Archive
from trees.recording.reader import Recording
from trees.recording.timeline import Recent


def show(path: Path, site: Site | None) -> None:
    """Until Ctrl-C, to this computer only."""
    with closing(Recording(path)) as recording:
        header = recording.header
    run = Run(path.name, header.outline, Recent(), header.policy, header.began, site)
    if engine := run.spare_engine():
        run.profile = partial(Profile.of, engine, Profile.of(engine).places)
    else:
        print("Recorded with a different tree, so it cannot be forked; --site adds a site's branches.", file=sys.stderr)
    run.timeline = Archive(lambda: [path], engine)
    if not run.timeline.last:
        raise InputError(f"{path}: the recording ends before its first tick.")
    settings = ConsoleSettings()
    server.serve(run, settings, token_for(settings), _announce)


async def _announce(address: str) -> None:
    print(f"The console is at {address}\nCtrl-C closes it.", file=sys.stderr, flush=True)
    server.open_browser(address)
    await asyncio.Event().wait()
