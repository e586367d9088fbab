"""Taking one picture, measuring from it where the camera is, and saving that in `site.toml`."""

from contextlib import closing
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from behaviours.commands.base import Outcome, Start
from behaviours.commands.robot import LookAt
from behaviours.perceiving.robot import STOPPED
from deploy.robots.robot import robot_of
from deploy.robots.settings import RobotSettings
from deploy.runtime.clock import Clock
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Worker
from deploy.services.vision.service import camera_source
from deploy.site.editing import replace_file
from deploy.site.folder import Site
from knowledge.storage.kept import recall
from perception.errors import InputError
from perception.objects.calibration import SHEET_M, Calibration
from perception.percepts.frames import Camera, Frame
from perception.sources.addresses import LiveSource
from perception.sources.webcam import Webcam

WARM_UP_FRAMES = 15
PATIENCE_S, SETTLING_S = 40.0, 1.0


def snapshot(source: LiveSource | Path, camera: Camera) -> Frame:
    """A video's first frame, or a webcam's once its exposure has settled."""
    if isinstance(source, Path):
        from perception.sources.video import Video

        return next(iter(Video(source, camera)))
    with closing(Webcam(source, Clock(), camera)) as webcam:
        return [webcam.take() for _ in range(WARM_UP_FRAMES)][-1]


def calibrate(site: Site, measured: Calibration) -> Calibration:
    if measured.webcam is not None:
        return measured.fitted(snapshot(measured.webcam, measured.fixed_camera))
    source = camera_source(site.settings.running.camera, site.folder)
    if source != "robot":
        return measured.fitted(snapshot(source, site.settings.vision.camera))
    return measured.fitted(_through_the_robot(site, measured), mounted=True)


def save(site: Site, calibration: Calibration) -> Path:
    """Set `robot.calibration`, and keep the file's other settings, comments and line endings."""
    path, fields = (site.folder / "site.toml").resolve(), calibration.model_dump(mode="json", exclude_none=True)
    old = path.read_bytes().decode("utf-8-sig")
    new = _with_calibration(old.replace("\r\n", "\n"), fields)
    replace_file(path, new.replace("\n", "\r\n" if "\r\n" in old else "\n").encode())
    return path


def _with_calibration(text: str, fields: dict[str, Any]) -> str:
    """Values are set where they stand, so the comments beside them stay."""
    document = tomlkit.parse(text)
    robot = document.get("robot", {})
    if "calibration" in robot:
        for stale in set(robot["calibration"]) - set(fields):
            del robot["calibration"][stale]
        robot["calibration"].update(fields)
    elif isinstance(robot, InlineTable):
        robot["calibration"] = fields
    else:
        # tomlkit would put a new table among the robot's, where it can part a comment or a dotted key from its own.
        table = tomlkit.item(fields).comment("Written by `usher calibrate`.")
        return f"{text.rstrip()}\n\n{tomlkit.dumps({'robot': {'calibration': table}})}"
    return document.as_string()


def _through_the_robot(site: Site, measured: Calibration) -> Frame:
    """The robot wakes, and turns its head to the sheet."""
    if not robot_of(site).simulated and recall(site.database).get(STOPPED.name):
        advice = 'Press "Let it carry on" in the console first'
        raise InputError(f"Staff have stopped the robot, so it will not turn its head. {advice}.")
    clock, settings = Clock(), site.table(RobotSettings).model_copy(update={"calibration": measured})
    with closing(SharedLatest[Frame]()) as frames:
        robot = Worker("deploy.robots.worker:serve", settings, clock, frames)
        try:
            robot.channel.send(Start(1, LookAt((measured.far - SHEET_M[1] / 2, 0.0, measured.height))))
            still_at = PATIENCE_S
            while clock() < PATIENCE_S:
                for message in robot.receive(0.1):
                    if isinstance(message, Outcome):
                        if not message.ok:
                            raise InputError(f"The robot could not look at the sheet: {message.detail}.")
                        still_at = clock() + SETTLING_S
                if (frame := frames.take()) and frame.t > still_at:
                    return frame
        finally:
            robot.stop(PATIENCE_S)
    raise InputError("No picture came from the robot; `usher doctor` may say why.")
