"""The state behind the stand-in's services, and the strictness that they share."""

import inspect
import math
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from pydantic import ConfigDict, validate_call

from deploy.robots.pepper.connection import load_qi
from deploy.robots.pepper.standin.messages import Observation, Quirks
from deploy.robots.sim.air import Air
from deploy.robots.sim.stage import Stage
from knowledge.bodies import body

qi = load_qi()
BODY = body("pepper")
LIMITS = {joint.name: joint for joint in BODY.joints}
ABILITIES = frozenset(
    {"AutonomousBlinking", "BackgroundMovement", "BasicAwareness", "ListeningMovement", "SpeakingMovement"}
)
_RESTING = {**BODY.neutral, "HeadPitch": 0.44, "HipPitch": -0.4, "KneePitch": 0.2}
_POSTURE_CHANGE_S = 0.2
_NEAR_M, _NEAR_RAD_S = 0.7, 0.4
"""With someone this near, collision avoidance holds the arms to this speed. The manual gives no figures."""


class Machine:
    def __init__(self, quirks: Quirks, stage: Stage) -> None:
        self.quirks, self.stage = quirks, stage
        self.state = Observation(dict(BODY.neutral))
        self.abilities = set(ABILITIES)
        self.events: dict[str, list[Any]] = {}
        self.lock, self.air = threading.RLock(), Air()
        self._targets: dict[str, tuple[float, float]] = {}
        self._moved = time.monotonic()
        self.failed_at_waking: tuple[str, ...] = ()
        self.set_quirks(quirks)

    def raise_event(self, key: str, value: object) -> None:
        self.events[key] = [value, *divmod(time.time_ns() // 1000, 1_000_000)]

    def set_stage(self, stage: Stage) -> None:
        if stage.head_touched != self.stage.head_touched:
            self.raise_event("MiddleTactilTouched", float(stage.head_touched))
        self.stage = stage

    def set_quirks(self, quirks: Quirks) -> None:
        if quirks.overheated or self.quirks.overheated:
            self.raise_event("TemperatureStatusChanged", [2 * bool(quirks.overheated), list(quirks.overheated)])
        self.quirks = quirks
        if quirks.overheated or quirks.critical:
            self.take_posture(awake=False)

    def set_life(self, state: str) -> Any:
        self.state.life, self.state.page, self.state.eyes = state, None, 0xFFFFFF
        self.abilities = set(ABILITIES) if state == "solitary" else {"SpeakingMovement"}
        return self.take_posture(awake=state == "solitary")

    def aim(self, angles: Mapping[str, float], speed_fraction: float) -> None:
        self.joints()
        for name, angle in angles.items():
            joint = LIMITS[name]
            self._targets[name] = min(max(angle, joint.low), joint.high), speed_fraction * joint.speed

    def joints(self) -> dict[str, float]:
        """Where the joints have got to by now."""
        with self.lock:
            now, joints = time.monotonic(), self.state.joints
            elapsed_s, self._moved = now - self._moved, now
            if self.state.awake and "BasicAwareness" in self.abilities and self.stage.mannequins:
                x, y, _ = np.nanmean(self.stage.mannequins[0].joints, axis=0)
                self._targets["HeadYaw"] = math.atan2(y, abs(x)), 1.0
            most = self._most_speeds()
            for name, (angle, ordered) in self._targets.items():
                speed = min(ordered, most.get(LIMITS[name].part, math.inf))
                joints[name] += min(max(angle - joints[name], -speed * elapsed_s), speed * elapsed_s)
            return dict(joints)

    def take_posture(self, *, awake: bool) -> Any:
        """A future for whether it could, at the end of the change."""
        if awake:
            self.failed_at_waking = self.quirks.failing_at_waking
            if self.quirks.overheated or self.quirks.critical or self.failed_at_waking:
                return self.later(0.0, lambda: False)
        unchanged = awake == self.state.awake
        if not unchanged:
            self.aim(BODY.neutral if awake else _RESTING, 1.0)
        self.state.awake &= awake

        def end() -> bool:
            self.state.awake = awake
            return True

        return self.later(0.0 if unchanged else _POSTURE_CHANGE_S, end)

    def _most_speeds(self) -> dict[str, float]:
        """By part, where a reflex holds it back."""
        people = (np.nanmean(mannequin.joints, axis=0) for mannequin in self.stage.mannequins)
        near = any(math.hypot(x, y) < _NEAR_M for x, y, _ in people)
        arms = min(self.quirks.arm_speed, _NEAR_RAD_S if near else math.inf)
        return {"left_arm": arms, "right_arm": arms} | {LIMITS[joint].part: 0.0 for joint in self.quirks.limp}

    def later(self, delay_s: float, action: Callable[[], object]) -> Any:
        """A future for the action's result. A call that slept instead would hold one of qi's few threads."""

        def locked() -> object:
            with self.lock:
                return action()

        return qi.runAsync(locked, delay=round(delay_s * 1e6))


class NaoqiService:
    """Clients see only a subclass's methods with no underscore, which refuse arguments of another type or number."""

    __qi_threading__ = "multi"

    def __init__(self, machine: Machine) -> None:
        self.machine, self.state = machine, machine.state

    def __init_subclass__(cls) -> None:
        for name, method in list(vars(cls).items()):
            if inspect.isfunction(method):
                setattr(cls, name, qi.nobind(method) if "_" in name else _served(method))


def _served(method: Callable[..., object]) -> Callable[..., object]:
    checked = validate_call(config=ConfigDict(strict=True, allow_inf_nan=False, defer_build=True))(method)

    def serve(self: NaoqiService, *args: object) -> object:
        with self.machine.lock:
            return checked(self, *args)

    vars(serve).update(vars(method))
    return serve


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RuntimeError(complaint)
