"""Ten desks' offices on one PostgreSQL server that is killed again and again, and a desk with a long log.

An hour's arrivals come in two minutes. Each office is a process, as at a real desk; the trees and robots are left out.
"""

import json
import multiprocessing
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.synchronize import Barrier
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, func, select

from behaviours.commands.base import Start
from behaviours.commands.office import CheckIn, CheckOut, FindLeaver
from deploy.lab import postgres
from deploy.lab.figures import Figure, timed
from deploy.office import visitor_log
from deploy.office.retention import expire_by_date
from deploy.office.sharing.session import refresh
from deploy.office.sources import Sources
from deploy.office.worker import Office
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from deploy.site.folder import Site, open_site
from knowledge.receiving.directory import Claim, Match
from knowledge.receiving.outbox import Outbox
from knowledge.storage.database import connect, data_version
from knowledge.storage.sharing.journal import has_changes
from knowledge.storage.sharing.server import Server
from knowledge.storage.tables import visits

DESKS, ARRIVALS, KILLS, HOSTS = 10, 2000, 10, 1000
LASTS_S, DOWN_S, SETTLING_S, LEAVES_AFTER_S = 120.0, 2.0, 300.0, 15.0
RECOVERING_S = 3.0
"""A check-in this soon after a restart counts towards catching up, and not towards the usual delay."""
LONG_LOG = 500_000


def figures(data: Path | None) -> Iterator[Figure]:
    with TemporaryDirectory(prefix="usher-") as folder:
        if postgres.programs():
            yield from _shared(Path(folder))
        else:
            print(f"usher: {postgres.MISSING}", file=sys.stderr)
        yield from _long_log(_site(Path(folder, "long"), "[office]\nkeep_days = 400\n", port=None))


def _shared(folder: Path) -> Iterator[Figure]:
    with closing(postgres.Postgres()) as server, _Hosts(("127.0.0.1", 0), _Inbox) as hosts:
        threading.Thread(target=hosts.serve_forever, daemon=True).start()
        settings = f'[database]\nurl = "{(url := server.new_database())}"\n[office]\n'
        settings += f'staff = ["json://127.0.0.1:{hosts.server_port}/staff"]\n'
        sites = [_site(folder / f"door{number}", settings, hosts.server_port) for number in range(DESKS)]
        outages = _run(sites, server)
        hosts.shutdown()
        with closing(Server(url)) as reader, reader.transaction() as connection:
            logs = [connection.execute(select(visits.c.visitor, visits.c.id, visits.c.left)).all()]
    for site in sites:
        with closing(connect(site.database)) as database:
            logs.append(database.execute(select(visits.c.visitor, visits.c.id, visits.c.left)).all())
    names, counts = [_name("Vis", n) for n in range(ARRIVALS)], [Counter(row[0] for row in log) for log in logs]
    yield Figure("times that the server was killed", len(outages))
    yield Figure("the server was down for", sum(up - down for down, up in outages), "s")
    yield Figure("visits lost at any desk", sum(any(not at[name] for at in counts) for name in names), trials=ARRIVALS)
    yield Figure("visits doubled", sum(any(at[name] > 1 for at in counts) for name in names), trials=ARRIVALS)
    yield Figure("visits signed out at another door", sum(row.left is not None for row in logs[0]))
    yield Figure("desks whose log differs from the server's", sum(set(log) != set(logs[0]) for log in logs[1:]))
    yield Figure("visits with just one arrival message", sum(hosts.told[name] == 1 for name in names), trials=ARRIVALS)
    yield from _delays([one for site in sites for one in json.loads((site.folder / "seen.json").read_text())], outages)


def _run(sites: list[Site], server: postgres.Postgres) -> list[tuple[float, float]]:
    """Returns when the server was down."""
    context, outages = multiprocessing.get_context("spawn"), []
    barriers = (ready := context.Barrier(DESKS + 1)), context.Barrier(DESKS)
    desks = [
        context.Process(target=_desk, args=(site.folder, n, *barriers), daemon=True) for n, site in enumerate(sites)
    ]
    for desk in desks:
        desk.start()
    ready.wait(600)
    began = time.time()
    for kill in range(KILLS):
        time.sleep(max(0.0, began + (kill + 0.6) * LASTS_S / KILLS - time.time()))
        killed = time.time()
        server.kill()
        time.sleep(DOWN_S)
        server.start()
        outages.append((killed, time.time()))
    for desk in desks:
        desk.join()
    return outages


def _delays(seen: list[tuple[float, float]], outages: list[tuple[float, float]]) -> Iterator[Figure]:
    usual, recovering = [], []
    for arrived, shown in seen:
        if back := [up for down, up in outages if shown > down and arrived < up + RECOVERING_S]:
            recovering.append(shown - max(arrived, back[-1]))
        else:
            usual.append(shown - arrived)
    pairs = ARRIVALS * (DESKS - 1)
    yield Figure(f"a check-in took over {LEAVES_AFTER_S:g} s to show at another desk", pairs - len(seen), trials=pairs)
    if not (usual and recovering):
        return
    spread = {"median": median(usual), "slowest": max(usual)}
    yield Figure(
        "a check-in shows at another desk, p99", sorted(usual)[len(usual) * 99 // 100], "s", len(usual), spread
    )
    yield Figure("the same once the server is back, slowest", max(recovering), "s", len(recovering))


def _desk(folder: Path, number: int, ready: Barrier, settled: Barrier) -> None:
    """It notes when each of the others' visits shows in its log, and signs out some of its neighbour's."""
    site, seen = open_site(folder), dict[int, tuple[float, float]]()
    now, due = datetime.now(site.zone), list(range(number, ARRIVALS, DESKS))
    directory, leaving = Sources(site, now).directory, list[tuple[float, int]]()
    with closing(Office(Setup(site, (), Clock(), now))) as office, closing(connect(site.database)) as database:
        list(office.poll(0.0))
        refresh(site)
        ready.wait(600)
        began, version = time.monotonic(), None
        # The others' last arrivals come as this desk's own end, and need time to show.
        until = LASTS_S + RECOVERING_S
        while (t := time.monotonic() - began) < until or (t < LASTS_S + SETTLING_S and not _is_settled(database)):
            while due and t >= due[0] * LASTS_S / ARRIVALS:
                host = directory.find_recipient(Claim(host=_name("Hos", due[0] % HOSTS)))
                assert isinstance(host, Match), host
                office.send(Start(due[0], CheckIn(Match(_name("Vis", due.pop(0)), host.host, host.host_key))))
            while leaving and t >= leaving[0][0] and t < LASTS_S:
                office.send(Start(-1, CheckOut(Claim(), leaving.pop(0)[1])))
            list(office.poll(t))
            if version != (version := data_version(database)):
                lately = visits.c.noted > time.time() - LEAVES_AFTER_S
                for visit, arrived in database.execute(
                    select(visits.c.id, visits.c.arrived).where(~visits.c.here, lately)
                ):
                    if visit not in seen:
                        seen[visit] = arrived, time.time()
                        leaving += [(t + LEAVES_AFTER_S, visit)] if visit % (2 * DESKS) == number else []
            time.sleep(0.05)
        settled.wait(2 * SETTLING_S)
        refresh(site)
    (folder / "seen.json").write_text(json.dumps(list(seen.values())))


def _is_settled(database: Connection) -> bool:
    count = database.scalar(select(func.count()).select_from(visits))
    return count == ARRIVALS and not has_changes(database) and not Outbox(database).pending()


def _long_log(site: Site) -> Iterator[Figure]:
    now = datetime.now(site.zone)
    with visitor_log.opened(site) as log:
        for start in range(0, LONG_LOG, 10_000):
            log.database.execute(
                visits.insert(), [_old_visit(n, now.timestamp()) for n in range(start, start + 10_000)]
            )
    with closing(Office(Setup(site, (), Clock(), now, virtual=True))) as office:

        def carry_out(command: CheckIn | FindLeaver) -> None:
            office.send(Start(1, command))
            list(office.poll(0.0))

        def roll_call() -> None:
            with visitor_log.reading(site) as log:
                log.not_left()

        list(office.poll(0.0))
        for name, work in {
            "a check-in": lambda: carry_out(CheckIn(Match("Ana Ruiz", "Tom Bell", "tom"))),
            "finding who is leaving": lambda: carry_out(FindLeaver(Claim("Ana Ruiz"))),
            "the roll call": roll_call,
            "the hourly expiry": lambda: expire_by_date(site, now),
        }.items():
            yield Figure(f"{name}, with {LONG_LOG:,} visits", timed(work)[1], "ms")


def _old_visit(number: int, now: float) -> dict[str, object]:
    """A year's. One in five hundred never signed out."""
    at, name = now - (LONG_LOG - number) * 60.0, _name("Vis", number)
    fixed = {"host": "Tom Bell", "host_key": "tom", "room": "", "left": at + 1800 if number % 500 else None}
    return fixed | {"visitor": name, "search": name.lower(), "token": str(number), "arrived": at, "noted": at}


def _name(start: str, number: int) -> str:
    return f"Kim {start}" + f"{number:06}".translate(str.maketrans("0123456789", "bakemiloru"))


def _site(folder: Path, settings: str, port: int | None) -> Site:
    folder.mkdir()
    rows = (f"{_name('Hos', n)},json://127.0.0.1:{port}/{n}\n" for n in range(HOSTS if port else 0))
    (folder / "staff.csv").write_text("".join(["Name,Notify\nTom Bell,\n", *rows]))
    (folder / "site.toml").write_text(f'{settings}directory = "staff.csv"\n')
    return open_site(folder)


class _Hosts(ThreadingHTTPServer):
    request_queue_size = 128

    def server_activate(self) -> None:
        self.told, self.counting = Counter[str](), threading.Lock()
        super().server_activate()


class _Inbox(BaseHTTPRequestHandler):
    server: _Hosts

    def do_POST(self) -> None:
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.counting:
            self.server.told.update(re.findall(r"Kim Vis\w+", message["title"]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass
