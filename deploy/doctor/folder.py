"""The site's folder, database and heartbeat."""

import os
import shutil
from collections.abc import Iterator

from behaviours.perceiving.robot import STOPPED
from deploy.doctor import Finding
from deploy.services.heartbeat import fetch
from deploy.site.folder import Site
from knowledge.memory.kept import recall

LEAST_FREE_GB = 1.0


def findings(site: Site) -> Iterator[Finding]:
    yield Finding("settings", True, f"{site.settings.name}, in the time zone {site.zone}.")
    if not os.access(site.state, os.W_OK):
        yield Finding("folder", False, f"{site.state} cannot be written; the desk keeps its visits there.")
        return
    free_gb = shutil.disk_usage(site.state).free / 1e9
    roomy = free_gb >= LEAST_FREE_GB
    yield Finding("disk", roomy, f"{free_gb:.1f} GB free." + ("" if roomy else " Make room for visits and recordings."))
    if recall(site.database).get(STOPPED.name):
        yield Finding("stop button", False, "Staff have stopped the robot. Run the desk, and lift that in the console.")
    if address := site.settings.running.heartbeat:
        trouble = fetch(str(address))
        yield Finding("heartbeat", not trouble, f"{trouble}; check running.heartbeat." if trouble else "It answers.")
