"""The server, and the other desks that share it. Nothing on it is changed."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from sqlalchemy import func, select

from deploy.office.settings import OfficeSettings
from deploy.office.sharing import session, standing
from deploy.runtime.doctor import Finding
from deploy.site.folder import Site
from knowledge.storage.migrations import FORMAT
from knowledge.storage.sharing.exchange import Entrance, entrances
from knowledge.storage.sharing.server import NOW, Server, ServerError

MOST_SKEW_S = 60.0


def findings(site: Site) -> Iterator[Finding]:
    if url := standing.server_url(site):
        yield from _server(site, url)


def _server(site: Site, url: str) -> Iterator[Finding]:
    try:
        with closing(Server(url, session.HURRIED_S)) as server, server.transaction() as connection:
            found = server.format(connection)
            ahead_s = time.time() - connection.execute(select(NOW)).scalar_one()
            allowed = func.has_schema_privilege(func.current_schema(), "CREATE")
            if found == FORMAT:
                allowed = func.has_table_privilege("visits", "INSERT")
            can_write = connection.scalar(select(allowed & (func.current_setting("transaction_read_only") == "off")))
            known = entrances(connection) if found == FORMAT else []
    except ServerError as error:
        advice = (
            "Check database.url and the server. Until then the desk works alone, and its roll call may be incomplete."
        )
        yield Finding("shared log", False, f"{error} {advice}")
        return
    if can_write:
        names = ", ".join(one.name for one in known) or "none yet"
        yield Finding("shared log", True, f"{server.place} answers. Entrances: {names}.")
    else:
        yield Finding(
            "shared log", False, f"{server.place}: this user cannot write to it; make it the database's owner."
        )
    if abs(ahead_s) > MOST_SKEW_S:
        how = f"{abs(ahead_s) / 60:.0f} minutes {'ahead of' if ahead_s > 0 else 'behind'}"
        yield Finding("clock", False, f"This computer's is {how} the server's. Turn on network time on both.")
    yield from (Finding("entrances", False, fault) for fault in _faults(site, known))


def _faults(site: Site, known: list[Entrance]) -> Iterator[str]:
    for one in known:
        if not one.stopped and one.silent_s > session.MISSED_S and one.name != standing.entrance(site):
            advice = f'If it is gone for good, run: usher database --forget "{one.name}"'
            yield f"{one.name} has been silent for {one.silent_s / 60:.0f} minutes. {advice}"
    for name, count in Counter(one.name for one in known if not one.stopped).items():
        if count > 1:
            yield f'{count} are called "{name}"; give each its own database.entrance.'
    keep_days = site.table(OfficeSettings).keep_days
    for one in known:
        if one.keep_days != keep_days and one.name != standing.entrance(site):
            advice = "Give them the same office.keep_days."
            yield f"{one.name} keeps visits for {one.keep_days:g} days, and this desk for {keep_days:g}. {advice}"
