"""The robot's link and the camera, tried as the desk uses them or as a running desk reports them. Nothing is moved."""

import time
from collections.abc import Iterator
from contextlib import closing

from behaviours.commands.robot import RobotState
from deploy.robots.settings import RobotSettings
from deploy.runtime.clock import Clock
from deploy.runtime.doctor import Finding
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Refusal, Worker
from deploy.services.status.service import status_of
from deploy.services.vision.calibration import snapshot
from deploy.services.vision.service import camera_source
from deploy.site.folder import Site
from perception.errors import InputError
from perception.percepts.frames import Frame

PATIENCE_S = 12.0
DARKEST = 20
"""Mean brightness, of 255."""


def findings(site: Site) -> Iterator[Finding]:
    yield from _as_the_desk_has_them(site) if site.is_occupied else _tried(site)


def _as_the_desk_has_them(site: Site) -> Iterator[Finding]:
    deadline = time.monotonic() + PATIENCE_S
    while not ((status := status_of(site)) and status.sees and not status.down) and time.monotonic() < deadline:
        time.sleep(0.2)
    if status is None:
        yield Finding("desk", False, "One holds this site, but is hung or playing a demo. End it, and try again.")
        return
    yield Finding(
        "desk",
        not status.down,
        "It is running." + "".join(f" Its {one} process is down; see its log." for one in status.down),
    )
    if status.unacknowledged:
        yield Finding("emergency", False, "One was reported, and nobody has acknowledged it. See the console.")
    yield from _robot(site, status.robot)
    advice = "The desk gets no pictures. Check the camera and its cable."
    yield Finding("camera", status.sees, "The desk is getting pictures." if status.sees else advice)


def _tried(site: Site) -> Iterator[Finding]:
    source, clock = camera_source(site.settings.running.camera, site.folder), Clock()
    with site.occupied(), closing(SharedLatest[Frame]()) as frames:
        untouched = site.table(RobotSettings).model_copy(update={"dry_run": True})
        robot = Worker("deploy.robots.worker:serve", untouched, clock, frames if source == "robot" else None)
        try:
            state = _state(robot, clock)
            if isinstance(state, Refusal):
                yield Finding("robot", False, state.message)
            else:
                yield from _robot(site, state)
                if source == "robot" and state.linked:
                    yield _picture(_first(frames, clock))
        finally:
            robot.stop(PATIENCE_S)
    if source != "robot":
        try:
            yield _picture(snapshot(source, site.settings.vision.camera))
        except InputError as error:
            yield Finding("camera", False, str(error))


def _state(robot: Worker, clock: Clock) -> RobotState | Refusal:
    state = RobotState()
    while not state.linked and clock() < PATIENCE_S:
        for message in robot.channel.receive(0.2):
            if isinstance(message, Refusal):
                return message
            state = message if isinstance(message, RobotState) else state
    return state


def _robot(site: Site, state: RobotState) -> Iterator[Finding]:
    if not state.linked:
        advice = "Check that it is on and has finished booting, and the [robot] tables of site.toml."
        yield Finding("robot", False, f"{state.detail.rstrip('.') or 'It does not answer'}. {advice}")
        return
    yield Finding(
        "robot", True, f"{site.table(RobotSettings).kind} answers. Its abilities: {', '.join(state.abilities)}."
    )
    if state.fault:
        yield Finding("motors", False, state.fault)
    if state.hot:
        yield Finding("joints", False, f"{state.detail} Let the robot rest.")
    if state.battery is not None:
        charged = state.battery > site.settings.safety.battery_rest_percent
        yield Finding("battery", charged, f"{state.battery:.0f}%." + ("" if charged else " Plug the robot in."))


def _first(frames: SharedLatest[Frame], clock: Clock) -> Frame | None:
    until = clock() + PATIENCE_S
    while (frame := frames.take()) is None and clock() < until:
        time.sleep(0.05)
    return frame


def _picture(frame: Frame | None) -> Finding:
    if frame is None:
        return Finding("camera", False, "The robot sends no picture. Restart it, or set running.camera to a webcam.")
    if frame.image.mean() < DARKEST:
        return Finding("camera", False, "The picture is nearly black. Uncover the lens, or light the lobby.")
    return Finding("camera", True, f"Pictures of {frame.image.shape[1]}x{frame.image.shape[0]}.")
