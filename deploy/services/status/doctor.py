"""The site's folder, languages, database and heartbeat."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from behaviours.languages.texts import english_name, versions_of
from behaviours.perceiving.robot import STOPPED
from deploy.runtime.doctor import Finding
from deploy.runtime.storing import UNREAD
from deploy.services.heartbeat import fetch
from deploy.site.folder import Site
from knowledge.storage.database import snapshot
from knowledge.storage.kept import recall

LEAST_FREE_GB = 1.0
LOCKED_S = 3.0


def findings(site: Site) -> Iterator[Finding]:
    yield Finding("settings", True, f"{site.settings.name}, in the time zone {site.zone}.")
    yield from _languages(site)
    files = site.state, site.recordings, *site.state.glob(f"{site.database.name}*"), *site.state.glob(".lock")
    if locked := [str(path) for path in files if path.exists() and not os.access(path, os.R_OK | os.W_OK)]:
        advice = "The desk keeps its visits there; let this user write to it."
        yield Finding("folder", False, f"{' and '.join(locked)} cannot be written. {advice}")
        return
    if site.recordings.is_file():
        yield Finding("folder", False, f"{site.recordings} must be a folder; move that file away.")
    yield _database(site)
    for path in sorted((site.state / UNREAD).glob("*.json")):
        advice = "Delete the file once you no longer need it."
        yield Finding("learning", False, f"{path} holds something learned that this Usher could not read. {advice}")
    free_gb = shutil.disk_usage(site.state).free / 1e9
    roomy = free_gb >= LEAST_FREE_GB
    yield Finding("disk", roomy, f"{free_gb:.1f} GB free." + ("" if roomy else " Make room for visits and recordings."))
    if site.database.exists() and recall(site.database).get(STOPPED.name):
        yield Finding("stop button", False, "Staff have stopped the robot. Run the desk, and lift that in the console.")
    if address := site.settings.running.heartbeat:
        trouble = fetch(str(address))
        yield Finding("heartbeat", not trouble, f"{trouble}; check running.heartbeat." if trouble else "It answers.")


def _languages(site: Site) -> Iterator[Finding]:
    config, book = site.config, site.phrasebook
    texts = {f'the topic "{topic.title}"': topic.answer for topic in config.reception.topics}
    texts |= {f'the offer of "{thing.name}"': thing.name for thing in config.offers.things}
    texts |= {f"emergency.{name}": getattr(config.emergency, name) for name in ("way_out", "defibrillator")}
    for code in config.languages:
        name, first, file = english_name(code), config.languages[0], f"languages/{code}/phrases.toml"
        if missing := book.missing(code, first):
            instead = english_name(first) if code != first else "English"
            yield Finding(name, False, f"{instead} stands in for these; add them to {file}: {', '.join(missing)}.")
        else:
            yield Finding(name, True, "It has every phrase.")
        if code == first:
            continue
        if lacking := [what for what, text in texts.items() if text and code not in versions_of(text)]:
            yield Finding(name, True, f"site.toml has no translation of {', '.join(lacking)}; see docs/languages.md.")
        if reworded := book.reworded_only_in_first(code):
            yield Finding(name, True, f"These are reworded in phrases.toml, but not in {file}: {', '.join(reworded)}.")


def _database(site: Site) -> Finding:
    snapshot(site.database).close()
    if site.database.exists():
        try:
            with closing(sqlite3.connect(site.database, timeout=LOCKED_S)) as database:
                database.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            return Finding("database", False, f"{site.database}: {error}. Close any program that is changing it.")
    return Finding("database", True, "It is whole, and a visit can be logged.")
