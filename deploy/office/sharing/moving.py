"""Moving a site's log to a PostgreSQL server and back. Nothing is deleted at either end, and a move can be repeated."""

from collections.abc import Callable
from contextlib import closing

import tomlkit
from sqlalchemy import func, select

from deploy.office.sharing import session, standing
from deploy.site.editing import replace_file
from deploy.site.folder import Site
from knowledge.storage.sharing.exchange import SILENT_S, Entrance, Exchange, entrances
from knowledge.storage.sharing.server import Server, ServerError
from knowledge.storage.tables import desks, visits
from perception.errors import InputError


def share(site: Site, url: str) -> int:
    """Add this desk's log to the server's, and name the server in `site.toml`. Returns how many visits they hold."""
    with site.occupied():
        write = _setting(site, url)
        with closing(Server(url)) as server:
            server.prepare()
        with session.opened(site, url) as exchange:
            session.catch_up(site, exchange)
            exchange.report(None, lambda: None)
            write()
            return _count(exchange)


def unshare(site: Site) -> int:
    """Bring the whole log into this desk's own file, and go on without the server."""
    with site.occupied(), session.opened(site, required_url(site)) as exchange:
        write = _setting(site, None)
        try:
            session.catch_up(site, exchange)
            exchange.resign()
        except ServerError as error:
            advice = (
                "If the server is gone for good, delete database.url from site.toml to go on with this desk's copy."
            )
            raise ServerError(f"{error} Nothing has been changed. {advice}") from None
        write()
        return _count(exchange)


def listed(site: Site) -> list[Entrance]:
    with closing(Server(required_url(site))) as server, server.transaction() as connection:
        return entrances(connection) if server.format(connection) else []


def forget(site: Site, name: str) -> None:
    """An entrance that is gone for good. Its visits stay, and its unsent messages go from another."""
    known = listed(site)
    if not (named := [one for one in known if one.name == name]):
        raise InputError(
            f'there is no entrance "{name}"; the log has {", ".join(one.name for one in known) or "none"}.'
        )
    if not (gone := [one.desk for one in named if one.stopped or one.silent_s > SILENT_S]):
        raise InputError(f'"{name}" is running; stop it first.')
    with closing(Server(required_url(site))) as server, server.writing() as connection:
        connection.execute(desks.delete().where(desks.c.desk.in_(gone)))


def required_url(site: Site) -> str:
    if not (url := standing.server_url(site)):
        raise InputError(f"{site.folder / 'site.toml'}: database.url names no server, so the log is in SQLite alone.")
    return url


def _count(exchange: Exchange) -> int:
    return exchange.database.execute(select(func.count()).select_from(visits)).scalar_one()


def _setting(site: Site, url: str | None) -> Callable[[], None]:
    """What writes it into `site.toml`, which keeps its other settings, comments and line endings."""
    path = (site.folder / "site.toml").resolve()
    old = path.read_bytes().decode("utf-8-sig")
    document = tomlkit.parse(text := old.replace("\r\n", "\n"))
    if url and "database" not in document:
        new = f"{text.rstrip()}\n\n{tomlkit.dumps({'database': {'url': url}})}"
    else:
        if url:
            document["database"]["url"] = url
        else:
            del document["database"]["url"]
        new = document.as_string()

    def write() -> None:
        if url != standing.server_url(site):
            if url:
                path.chmod(path.stat().st_mode & ~0o007)
            replace_file(path, new.replace("\n", "\r\n" if "\r\n" in old else "\n").encode())

    return write
