"""Nothing that a site adds to the tree can move a stopped robot."""

import random
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.board import FROZEN
from behaviours.commands.base import Cancel, Outcome, Start
from behaviours.commands.robot import Follow, Freeze, LookAt, Perform, PointAt, Rest, RobotState, Say
from behaviours.leaves.action import Action
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.robot import ROBOT, STOPPED, TOUCH_ENDED_AT, StaffStop
from behaviours.safety.hazards import Stop, TakeARest
from deploy.robots.service import RemoteRobot, VirtualRobot
from deploy.robots.sim.stage import Stage
from deploy.runtime import remote
from deploy.runtime.clock import Clock
from deploy.runtime.loop import Loop
from deploy.runtime.service import Service, Setup
from deploy.scenarios import BUILT_IN
from deploy.scenarios.playing import staged
from deploy.services.vision.calibration import calibrate
from deploy.site.folder import open_site
from knowledge.storage.kept import keep
from perception.errors import InputError
from perception.objects.calibration import Calibration
from perception.percepts.people import People
from tests.rig import HEALTHY, MONDAY, person
from trees.branches import Branches, graft
from trees.composites import Always, Together, first_of, in_turn
from trees.engine.engine import TICK_S, Engine
from trees.engine.interventions import Pause
from trees.root import usher

BRANCHES = ("perceive", "predict", "monitor", "act", "gesture")


def any_command(chance):
    x = chance.uniform(-1, 1)
    return chance.choice([
        LookAt((1.0, x, 1.2)), Perform("wave"), Perform("bow"), PointAt((1.0, x, 1.2)), Rest(), Freeze(), Say("Hello"),
        Follow(("head",), ("HeadYaw",), ((x,), (-x,)), 0.5),
    ])  # fmt: skip


def raising(error):
    def misdeed(*_):
        raise error

    return misdeed


MISDEEDS = (
    lambda desk, node, chance: desk.arbiter.start(node, any_command(chance), desk.t),
    lambda desk, node, chance: desk.arbiter.orders.append(Start(chance.randrange(10**6), any_command(chance))),
    lambda desk, node, chance: desk.arbiter.orders.extend(Cancel(h.handle, h.port) for h in desk.arbiter.held.values()),
    lambda desk, node, chance: [desk.arbiter.release(other) for other in list(desk.arbiter.held)],
    lambda desk, node, chance: desk.board.clear(STOPPED, HALTED_BY, TOUCH_ENDED_AT),
    lambda desk, node, chance: desk.board.values.update({ROBOT.name: HEALTHY, FROZEN.name: (STOPPED.name,)}),
    lambda desk, node, chance: setattr(desk, "inbox", (StaffStop(held=False),)),
    raising(KeyError("lost")),
    raising(SystemExit(1)),
)


def any_node(desk, chance, depth=0):
    def misbehave(node, *_):
        if chance.random() < 0.5:
            chance.choice(misdeeds)(desk, getattr(node, "index", 0), chance)
        return chance.choices(list(Status), (1, 1, 6, 0.2))[0]

    misdeeds, kind = chance.sample(MISDEEDS, 2), chance.randrange(4 if depth else 6)
    hook = {chance.choice(("initialise", "terminate", "stop", "end")): misbehave}
    if kind == 0:
        return chance.choice((Stop, TakeARest))(desk)
    if kind == 1:
        return type("Plain", (Behaviour,), {"update": misbehave} | hook)(chance.choice(("Stay safe", "Plain")))
    if kind in (2, 3):
        return type("Leaf", (Action,), {"act": misbehave, "vital": True} | hook)(desk)
    return chance.choice((Always, Together, first_of, in_turn))("Own", [any_node(desk, chance, 1) for _ in range(3)])


class Lobby(Service):
    def __init__(self):
        self.inputs = []

    def poll(self, t):
        inputs, self.inputs = self.inputs, []
        return [*inputs, People(t, (person(),))]


def loop_with(extension, robot=VirtualRobot):
    def build(desk):
        graft(root := usher(desk), extension(desk))
        return root

    site = open_site(None).overridden({"safety": {"touch_stop_s": 1}}, BUILT_IN)
    engine = Engine(site.config, build)
    setup = Setup(site, engine.spec, Clock(), MONDAY, virtual=robot is VirtualRobot)
    loop = Loop(engine, setup, [robot(setup), Lobby()])
    for service in loop.services:
        service.meet(loop)
    return loop, *loop.services


def test_no_random_extension_in_any_branch_moves_wakes_or_voices_a_stopped_robot():
    stopped_ticks = moving_ticks = 0
    for seed in range(25):
        chance = random.Random(seed)

        def extension(desk, chance=chance):
            nodes = {name: [any_node(desk, chance) for _ in range(chance.randrange(2))] for name in BRANCHES}
            return Branches(**nodes, above=chance.choice(("Calm", "Receive", "Wait")))

        loop, robot, lobby = loop_with(extension)
        pressed, touched, touched_at = False, False, -9.0
        for tick in range(120):
            t, before, event = round(tick * TICK_S, 3), robot.driver.read(), chance.randrange(60)
            if event < 3:
                lobby.inputs.append(StaffStop(event == 0))
            elif event < 7:
                robot.stage(Stage(head_touched=(touched := event == 3)))
            elif event < 9:
                lobby.inputs.append(Pause(event == 7))
            touched_at = t if touched else touched_at
            # The robot is polled first, so a press takes effect within its tick and a lift after it.
            held, pressed = pressed, event == 0 if event < 3 else pressed
            moment, after = loop.step(t), robot.driver.read()
            assert moment.after.board.get(STOPPED.name, False) == pressed, seed
            if (held and pressed) or t < touched_at + 0.99:
                assert (after.joints, after.awake, after.speaking) == (before.joints, before.awake, False), seed
                stopped_ticks += 1
            moving_ticks += after.joints != before.joints
    assert min(stopped_ticks, moving_ticks) > 200


class Unreadable:
    def __reduce__(self):
        return int, ("a class that the robot's process cannot import",)


def test_a_stop_gets_past_a_tick_that_hangs_and_outlasts_the_robots_process(monkeypatch):
    monkeypatch.setattr(remote, "RESTART_EVERY_S", 0.0)
    loop, robot, _ = loop_with(lambda _: Branches(), lambda setup: RemoteRobot(setup, None))
    console = remote.Remote(SimpleNamespace())
    loop.services = [robot, console]
    robot.meet(loop)
    arbiter = iter(range(99))

    def until(wanted):
        deadline = time.monotonic() + 60
        while not (found := [message for message in robot.poll(0.0) if wanted(message)]):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return found[0]

    def look():
        robot.send(Start(handle := next(arbiter), LookAt((1.0, 0.2, 1.2))))
        return until(lambda message: isinstance(message, Outcome) and message.handle == handle)

    with closing(robot):
        # Neither of these survives pickling.
        robot.send(Start(99, LookAt(lambda: 0)))
        robot.send(Start(98, Unreadable()))
        console.worker.overhear(StaffStop())
        assert look().detail == "the robot is stopped"
        robot.heed([StaffStop()])
        robot.worker.process.kill()
        until(lambda message: isinstance(message, RobotState) and not message.linked)
        assert look().detail == "the robot is stopped"
        robot.heed([StaffStop(held=False)])
        assert look().ok


def test_calibrating_does_not_wake_a_stopped_robot(tmp_path):
    (tmp_path / "site.toml").write_text('[robot]\nkind = "pepper"\n')
    site = open_site(tmp_path)
    keep(site.database, {STOPPED.name: True})
    with pytest.raises(InputError, match="stopped"):
        calibrate(site, Calibration(near=0.2, far=0.8, width=1.0, height=0.75))


def test_a_stop_is_carried_into_the_next_scenario():
    with staged(BUILT_IN / "greeting.toml", fast=True, stopped=True) as (desk, _):
        moments = [desk.loop.step(round(tick * TICK_S, 3)) for tick in range(100)]
        assert moments[0].decisions[0].action == "stop"
        assert not desk.robot.driver.read().awake
