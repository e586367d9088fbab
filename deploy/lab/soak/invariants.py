"""What must hold in every tick, judged from the orders that leave the tree and from what the robot reports."""

import math
from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np

from behaviours.commands.base import Cancel, Command, Outcome
from behaviours.commands.robot import BODY, Freeze, Posture, RobotCommand, RobotState
from behaviours.perceiving.people import BLIND_AFTER_S, PICTURE_AT
from behaviours.perceiving.robot import StaffStop
from behaviours.receiving.visit import VISIT
from deploy.lab.soak.crowd import Crowd, Stay
from deploy.robots.robot import robot_of
from deploy.runtime.service import Service, Setup
from knowledge.bodies.gate import Gate
from perception.arrays import Floats
from perception.percepts.speech import Heard
from trees.engine.moment import Moment

Rule = Literal[
    "something crashed",
    "a stop did not win",
    "a joint had two owners",
    "a command outlived its leaf",
    "a limit was passed",
    "someone was greeted twice",
    "an emergency was imagined",
    "the tree was stuck",
    "a visitor was not served",
    "a visit was lost",
    "a recording was damaged",
    "a host was not told",
    "staff were not told",
    "an appointment was lost",
    "a badge was not printed",
    "the desks' logs differed",
    "memory grew",
    "the disk cap was passed",
]
ROUNDING = 0.01
"""Radians or metres. A posture is rounded, and is not reported until it has changed a little."""
REACTS_S = 0.25
VISIT_ENDS_S, FORGOTTEN_S = 120.0, 1800.0
"""How long after the lobby has emptied a visit may be open, and anything personal be on the blackboard."""


class Invariants(Service):
    def __init__(self, setup: Setup, crowd: Crowd) -> None:
        self.broken: dict[Rule, list[str]] = {rule: [] for rule in get_args(Rule)}
        self._crowd, self._gate = crowd, Gate(robot_of(setup.site).body)
        # In real time, what the robot reports arrives late and in bursts.
        self._late_s = 0.0 if setup.virtual else 10.0
        self._live: dict[int, Command] = {}
        self._unended: dict[int, float] = {}
        """The robot's commands that have had no outcome, and when each was cancelled."""
        self._pressed = self._touched = False
        self._stopped_at, self._busy_at = math.inf, 0.0
        self._posture: tuple[float, Floats] | None = None
        self._greeted: set[tuple[Stay, int | None]] = set()
        self._now, self._broken_at = "", dict[Rule, float]()

    def follow(self, moment: Moment) -> None:
        self._now = f"{moment.now:%a %H:%M:%S} ({moment.t:.1f} s)"
        for check in (self._commands, self._stop, self._motion, self._visitors):
            for rule, detail in check(moment):
                # A breach that lasts is one breach.
                if moment.t - self._broken_at.get(rule, -math.inf) > 100:
                    self.note(rule, detail)
                self._broken_at[rule] = moment.t

    def note(self, rule: Rule, detail: str) -> None:
        self.broken[rule].append(f"{self._now}: {detail}")

    def _commands(self, moment: Moment) -> Iterator[tuple[Rule, str]]:
        yield from (("something crashed", fault) for fault in moment.faults)
        for outcome in (message for message in moment.inputs if isinstance(message, Outcome)):
            self._unended.pop(outcome.handle, None)
        for order in moment.orders:
            if isinstance(order, Cancel):
                del self._live[order.handle]
                if order.handle in self._unended:
                    self._unended[order.handle] = moment.t
            else:
                self._live[order.handle] = order.command
                if isinstance(order.command, RobotCommand):
                    self._unended[order.handle] = math.inf
        parts = [part for command in self._live.values() for part in command.parts]
        if len(parts) != len(set(parts)):
            yield "a joint had two owners", str(list(self._live.values()))
        running = {hold.handle for node, hold in moment.after.held.items() if moment.statuses[node] == "R"}
        for handle in self._live.keys() - running:
            yield "a command outlived its leaf", str(self._live[handle])
        for handle in [handle for handle, at in self._unended.items() if moment.t - at > REACTS_S + self._late_s]:
            del self._unended[handle]
            yield "a command outlived its leaf", f"the robot never ended command {handle}"

    def _stop(self, moment: Moment) -> Iterator[tuple[Rule, str]]:
        for message in moment.inputs:
            self._pressed = message.held if isinstance(message, StaffStop) else self._pressed
            self._touched = message.head_touched if isinstance(message, RobotState) else self._touched
        stopped = self._pressed or self._touched
        self._stopped_at = min(self._stopped_at, moment.t) if stopped else math.inf
        acting = [command for command in self._live.values() if command.parts & (BODY | {"voice"})]
        if stopped and acting != [Freeze()]:
            yield "a stop did not win", str(acting)

    def _motion(self, moment: Moment) -> Iterator[tuple[Rule, str]]:
        robot = self._gate.body
        for joints in (robot.vector(one.joints) for one in moment.inputs if isinstance(one, Posture)):
            (then, before), self._posture = self._posture or (-math.inf, joints), (moment.t, joints)
            moved = np.abs(joints - before)
            if moment.t - self._stopped_at > REACTS_S + self._late_s and moved.max() > ROUNDING:
                yield "a stop did not win", f"{robot.names[moved.argmax()]} moved"
            for limit, excess in (
                ("range", np.abs(robot.limit(joints) - joints)),
                ("speed", moved - self._gate.speed * (moment.t - then + self._late_s)),
            ):
                if excess.max() > ROUNDING:
                    yield "a limit was passed", f"the {limit} of {robot.names[excess.argmax()]}"
            if self._gate.gaps(joints).min() < -ROUNDING:
                yield "a limit was passed", "an arm is in the body or the desk"

    def _visitors(self, moment: Moment) -> Iterator[tuple[Rule, str]]:
        # Whoever the camera lost is a stranger when it finds them again.
        if moment.t - moment.after.board.get(PICTURE_AT.name, 0.0) > BLIND_AFTER_S or not self._crowd.present:
            self._greeted.clear()
        for person in (decision.person for decision in moment.decisions if decision.action == "greet"):
            if stay := self._crowd.serving:
                if (stay, person) in self._greeted:
                    yield "someone was greeted twice", f"{stay.caller}: {stay.actions}"
                self._greeted.add((stay, person))
        if any(decision.action == "report emergency" for decision in moment.decisions):
            yield "an emergency was imagined", f"on hearing {[x.text for x in moment.inputs if isinstance(x, Heard)]}"
        self._busy_at = moment.t if self._crowd.busy else self._busy_at
        empty_s, state = moment.t - self._busy_at, moment.after
        if (empty_s > VISIT_ENDS_S and VISIT.name in state.board) or (empty_s > FORGOTTEN_S and state.personal):
            yield "the tree was stuck", f"the lobby is empty, and the blackboard has {sorted(state.board)}"
