"""The console for somebody else's tree: it listens for `usher_probe`, and outlasts the script."""

import asyncio
import json
import logging
import math
import os
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from ipaddress import IPv4Address
from pathlib import Path

from nicegui import Client

from deploy.console import server
from deploy.console.run import Run
from deploy.console.settings import ConsoleSettings
from deploy.probe.usher_probe import PORT, PROTOCOL
from deploy.runtime import sockets
from deploy.runtime.overwriting import check_recordable
from perception import limits
from perception.errors import InputError
from trees.engine.interventions import BreakOn, Pause, StepOnce
from trees.recording.format import adapter
from trees.recording.probed import NO_TREE, Report
from trees.recording.probed_timeline import ProbedRecorder, ProbedTimeline, ending
from trees.recording.writer import FLUSH_S

log = logging.getLogger(__name__)
HISTORY_BYTES, LONGEST_REPORT = 64 * limits.MB, 8 * limits.MB
LEAST_GAP_S = 1e-5
UNWATCHED_S = 300.0


class Probes:
    """Shows the tree that attached last. Scripts that follow one another share one timeline, and one recording."""

    def __init__(self, port: int, record: Path | None = None) -> None:
        if record:
            check_recordable(record)
        try:
            self._listener = sockets.listener(IPv4Address("127.0.0.1"), [port])
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise InputError(
                f"cannot listen for a probe on port {port}: {cause}. If another `usher debug` has it, choose one with "
                "--probe-port, and give the same to usher_probe.attach(tree, port=...)."
            ) from error
        self.port: int = self._listener.getsockname()[1]
        self._zero, self._record = time.monotonic(), record
        self._recorder: ProbedRecorder | None = None
        self._shown: asyncio.StreamWriter | None = None
        self._timeline = timeline = ProbedTimeline(datetime.now().astimezone(), HISTORY_BYTES)
        self.run = Run("Debugger", NO_TREE.shape.spec, timeline, began=timeline.began, send=self._order)
        self.run.path = record
        self.run.notice = f"Waiting for a tree. Add this to its script: {self.line}"

    @property
    def line(self) -> str:
        return f"import usher_probe; usher_probe.attach(tree{'' if self.port == PORT else f', port={self.port}'})"

    @property
    def is_attached(self) -> bool:
        return self._shown is not None

    async def listen(self) -> None:
        """Until it is cancelled."""
        with closing(await asyncio.start_server(self._attend, sock=self._listener, limit=LONGEST_REPORT)):
            while True:
                await asyncio.sleep(FLUSH_S)
                self._with_recorder(ProbedRecorder.flush)

    def close(self) -> None:
        self._listener.close()
        self._with_recorder(ProbedRecorder.close)
        self._recorder = self._record = None

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            try:
                try:
                    await self._follow(reader, writer)
                except (ValueError, OverflowError, RecursionError) as error:
                    cause = str(error).splitlines()[0][:200]
                    self._refuse(writer, f"`usher debug` cannot read this probe's reports: {cause}.")
                # It stays connected, or it would try again and again.
                while await reader.read(limits.MB):
                    pass
            except (ConnectionError, asyncio.CancelledError):
                pass

    async def _follow(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        greeting = json.loads(await reader.readline())
        if not isinstance(greeting, dict) or greeting.get("usher_probe") != PROTOCOL:
            raise ValueError("it is not the usher_probe of this Usher")
        script, offset = str(greeting.get("script", "")), None
        try:
            while (line := await reader.readline()).endswith(b"\n") and (offset is None or self._shown is writer):
                report = adapter(Report).validate_json(line)
                if not math.isfinite(report.t):
                    raise ValueError("its time is not a number")
                is_first, offset = offset is None, self._now() - report.t if offset is None else offset
                self._add(replace(report, t=report.t + offset, script=script if is_first else None))
                if is_first:
                    self._show(writer, bool(greeting.get("control")))
                if report.ended is not None:
                    self._leave(report)
                await asyncio.sleep(0)
        except ConnectionError:
            pass
        except ValueError:
            if self._shown is writer:
                self._shown, self.run.controllable = None, False
            raise
        if self._shown is writer:
            last = self._timeline.newest
            self._add(lost := Report(last.tick, self._now(), faults=last.known.faults, lost=True))
            self._leave(lost)

    def _show(self, writer: asyncio.StreamWriter, controllable: bool) -> None:
        if self._shown:
            advice = "To see both, run a second with --probe-port, and give that port to usher_probe.attach."
            _send(self._shown, refused=f"`usher debug` is showing a tree that attached after this one. {advice}")
        self._shown, self.run.controllable, self.run.notice = writer, controllable, ""

    def _leave(self, last: Report) -> None:
        self._shown, self.run.controllable, self.run.notice = None, False, ending(last)
        self._with_recorder(ProbedRecorder.flush)

    def _refuse(self, writer: asyncio.StreamWriter, why: str) -> None:
        _send(writer, refused=why)
        if not self._shown:
            self.run.notice = why

    def _now(self) -> float:
        return time.monotonic() - self._zero

    def _add(self, report: Report) -> None:
        report = replace(report, t=max(report.t, self._timeline.newest.t + LEAST_GAP_S))
        lines = self._timeline.add(report)
        self.run.spec = self._timeline.newest.shape.spec
        self.run.wake()
        self._with_recorder(lambda recorder: recorder.write(report, lines))

    def _with_recorder(self, use: Callable[[ProbedRecorder], None]) -> None:
        """The file is opened at the first report, so an earlier recording is not lost to a script that never ran."""
        if self._record and self._timeline.newest is not NO_TREE:
            try:
                self._recorder = self._recorder or ProbedRecorder(self._record, self._timeline.began)
                use(self._recorder)
            except OSError as error:
                log.error("%s: %s. The recording ends here.", self._record, error.strerror)
                self._recorder = self._record = None

    def _order(self, message: object) -> None:
        nodes = self._timeline.newest.shape.nodes
        if self._shown and self.run.controllable:
            match message:
                case Pause():
                    _send(self._shown, pause=message.held)
                case StepOnce():
                    _send(self._shown, step=True)
                case BreakOn() if message.node < len(nodes):
                    _send(self._shown, **{"break": nodes[message.node].id, "status": message.status})


def _send(writer: asyncio.StreamWriter, **order: object) -> None:
    writer.write(json.dumps(order).encode() + b"\n")


def _serve(probes: Probes, port: int, beside: Callable[[str], Awaitable[None]]) -> None:
    async def listening(address: str) -> None:
        async with asyncio.TaskGroup() as tasks:
            listener = tasks.create_task(probes.listen())
            await beside(address)
            listener.cancel()

    with closing(probes):
        server.serve(probes.run, ConsoleSettings(port=port), None, listening)


def debug(port: int, probe_port: int, record: Path | None) -> None:
    """Until Ctrl-C, to this computer only."""
    probes = Probes(probe_port, record)
    recording = f"\nIt is recorded in {record}, for `usher replay`." if record else ""
    _serve(probes, port, lambda address: server.announce(address, f"Attach a tree with: {probes.line}{recording}"))


def serve_attachment(port: int, opens_browser: bool, record: str | None) -> None:
    """Writes where it listens as a line of JSON, and ends once neither a script nor a page has been there a while."""

    async def linger(address: str) -> None:
        print(json.dumps({"address": address, "port": probes.port}), flush=True)
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
            os.dup2(nowhere.fileno(), sys.stderr.fileno())
        if opens_browser:
            sockets.open_browser(address)
        wanted_at = time.monotonic()
        while time.monotonic() - wanted_at < UNWATCHED_S:
            await asyncio.sleep(1.0)
            if probes.is_attached or any(client.has_socket_connection for client in Client.instances.values()):
                wanted_at = time.monotonic()

    try:
        probes = Probes(0, Path(record) if record else None)
        _serve(probes, port, linger)
    except InputError as error:
        sys.exit(str(error))
