"""A robot process and its stand-in with no tree above them, for rehearsing stops and faults."""

import itertools
import time
from collections.abc import Callable
from typing import TypeVar

from behaviours.commands.base import Cancel, Command, Outcome, Start
from behaviours.commands.robot import Freeze, LookAt, Posture, RobotState, Say
from deploy.robots.robot import described
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.stage import Stage
from deploy.robots.standin import start_stand_in
from deploy.runtime.clock import Clock
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Worker
from perception.percepts.frames import Frame

T = TypeVar("T")
HANG_S = 60.0


class HarnessError(Exception):
    """The robot process crashed, hung or failed a command."""


class RobotHarness:
    """Sends orders as the desk does. Without `pixels` the camera's pictures are the cheapest that the stack has."""

    def __init__(self, kind: str, *, pixels: bool = False) -> None:
        self.standin = None if described(RobotSettings(kind=kind)).simulated else start_stand_in(kind, pixels=pixels)
        self.settings = self.standin.settings if self.standin else RobotSettings()
        self.body = described(self.settings).body
        self.clock, self._frames, self._handles = Clock(), SharedLatest[Frame](), itertools.count()
        self.outcomes: dict[int, Outcome] = {}
        try:
            self.begin()
        except BaseException:
            self.close()
            raise

    def begin(self, **changes: object) -> None:
        """Start the robot process, with changes to its settings."""
        self.state, self.joints = RobotState(), dict[str, float]()
        settings = self.settings.model_copy(update=changes)
        self.worker = Worker("deploy.robots.worker:serve", settings, self.clock, self._frames)
        self.until(lambda: self.state.linked and self.joints, "the first link")

    def end(self) -> int:
        """Ask the robot process to finish, and return its exit status."""
        self.worker.stop(grace_s=HANG_S)
        return self.worker.process.wait()

    def close(self) -> None:
        self.worker.stop(grace_s=0.0)
        self._frames.close()
        if self.standin:
            self.standin.close()

    def stage(self, stage: Stage) -> None:
        (self.standin.stage if self.standin else self.worker.channel.send)(stage)

    def start(self, command: Command) -> int:
        self.worker.channel.send(Start(handle := next(self._handles), command))
        return handle

    def cancel(self, handle: int) -> Outcome:
        self.worker.channel.send(Cancel(handle, "robot"))
        return self.outcome(handle)

    def outcome(self, handle: int) -> Outcome:
        return self.until(lambda: self.outcomes.get(handle), "the end of a command")

    def do(self, command: Command) -> Outcome:
        """Like the tree, it tries again if the link drops meanwhile, as it can on a very busy computer."""
        for _ in range(3):
            self.until(lambda: self.state.linked, "the link")
            if "the link" not in (outcome := self.outcome(self.start(command))).detail:
                break
        return outcome

    def frame(self) -> Frame:
        """One asked for after this call."""
        now = self.clock()
        return self.until(lambda: frame if (frame := self._frames.take()) and frame.t > now else None, "a picture")

    def until(self, condition: Callable[[], T | None], what: str) -> T:
        deadline = self.clock() + HANG_S
        while not (value := condition()):
            alive = self.worker.alive
            for item in self.worker.receive(0.02):
                match item:
                    case Outcome():
                        self.outcomes[item.handle] = item
                    case RobotState():
                        self.state = item
                    case Posture():
                        self.joints = item.joints
            if not alive or self.clock() > deadline:
                raise HarnessError(
                    f"the robot process {'hung' if alive else 'ended'} before {what} ({self.state.detail})"
                )
        return value

    @property
    def gaze(self) -> float:
        """How far left the camera points: the sine of its bearing."""
        return self.body.camera(self.joints).rotation[1][0]

    def get_busy(self) -> int:
        """Start talking, and swinging the head to the far side. Returns the swing's handle once it is under way."""
        before = self.gaze
        self.start(Say("One moment, please, while I look for that."))
        swing = self.start(LookAt((1.0, -1.0 if before > 0 else 1.0, 1.2)))
        self.until(lambda: abs(self.gaze - before) > 0.02 or swing in self.outcomes, "the head moved")
        return swing

    def look_ahead(self) -> None:
        if not (outcome := self.do(LookAt((2.0, 0.0, 1.2)))).ok:
            raise HarnessError(f"the head did not turn: {outcome.detail}")

    def time_stop(self) -> float:
        """Seconds from ordering a stop to the news that a motion was cut short, which follows the robot's command."""
        swing = self.get_busy()
        ordered, stop = self.clock(), self.start(Freeze())
        self.outcome(swing)
        took_s = self.clock() - ordered
        self.cancel(stop)
        return took_s

    def time_outage(self, fault: str) -> tuple[float, float]:
        """Do "kill" or "freeze" to a busy robot.

        Returns the seconds until that was reported, and those from its return until it had been linked, turned its
        head and sent a picture.
        """
        assert self.standin
        self.get_busy()
        struck = time.monotonic()
        getattr(self.standin, fault)()
        self.until(lambda: not self.state.linked, f"the {fault} was noticed")
        noticed_s = time.monotonic() - struck
        self.standin.revive()
        returned = time.monotonic()
        self.look_ahead()
        self.frame()
        return noticed_s, time.monotonic() - returned
