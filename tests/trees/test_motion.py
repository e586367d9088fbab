"""The Gesture branch with its service, the controller and a simulated body."""

import csv
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from behaviours.commands.robot import Follow, Perform, Posture, Say
from behaviours.helping.things import TAUGHT, Teach, WatchDesk
from behaviours.motion.moving import MOTION, Improvise, MoveBy
from behaviours.motion.trials import EndTrial, StartTrial, learned
from behaviours.perceiving.robot import STOPPED, StaffStop
from deploy.robots.controller import Controller
from deploy.robots.sim.driver import SimDriver
from deploy.robots.trajectory import GENTLE
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from deploy.runtime.storing import Memory
from deploy.scenarios.script import input_from
from deploy.services.motion import Improvising
from deploy.services.trials import TrialFiles
from deploy.site.folder import open_site
from deploy.site.template import BARE_DESK
from knowledge.bodies import body
from knowledge.bodies.anatomy import turn
from knowledge.bodies.gate import Gate
from knowledge.motion.angles import REST, skeletons_of
from knowledge.motion.beats import Sentence
from knowledge.storage.kept import recall
from perception.errors import InputError
from perception.objects.settings import Kind
from perception.percepts.people import Gesture, People
from perception.percepts.speech import Heard, VisitorPaused
from perception.sources import mocap
from tests.rig import MONDAY, Rig, person, understood
from tests.trees.test_aggression import PUNCH
from trees.engine.engine import TICK_S, Engine

PEN, CUP = Kind(name="pen", colour="blue"), Kind(name="cup", colour="red")


class Desk:
    def __init__(self, state, name="pepper", **motion):
        site = replace(open_site(None), state=state).overridden(
            {"robot": {"body": name}, "motion": motion, **BARE_DESK}, state
        )
        self.engine, self.body, self.t, self.moments = Engine(site.config), body(name), 0.0, []
        setup = Setup(site, self.engine.spec, Clock(), MONDAY, virtual=True)
        controller = Controller(SimDriver(name, lambda: self.t, pixels=False), self.body, site.settings.robot)
        self.ports, self.files = {"robot": controller, "motion": Improvising(setup)}, TrialFiles(setup)

    def run(self, seconds, *inputs, distance=1.4, lively=True):
        """The joints at each tick."""
        joints = []
        for _ in range(round(seconds / TICK_S)):
            self.t = round(self.t + TICK_S, 3)
            angles = REST + lively * 0.3 * np.sin(5 * self.t + np.arange(12)) * (np.arange(12) > 1)
            skeleton = skeletons_of(angles[None])[0] @ turn((0, 0, 1), np.pi).T + (distance, 0, 0.9)
            seen = replace(person(distance=distance), skeleton=tuple(map(tuple, skeleton.round(3).tolist())))
            polled = [message for port in self.ports.values() for message in port.poll(self.t)]
            moment = self.engine.tick(
                self.t, MONDAY + timedelta(seconds=self.t), [People(self.t, (seen,)), *polled, *inputs]
            )
            for order in moment.orders:
                if port := self.ports.get(getattr(order, "command", order).port):
                    port.send(order)
            self.ports["motion"].follow(moment)
            self.files.follow(moment)
            assert not moment.faults
            self.moments.append(moment)
            joints.append(self.body.vector(self.ports["robot"].reading.joints))
            inputs = ()
        return np.array(joints)

    def sent(self, kind, since=0.0):
        orders = (order for moment in self.moments if moment.t > since for order in moment.orders)
        return [order.command for order in orders if isinstance(getattr(order, "command", None), kind)]

    def left_arm(self, joints):
        return joints[:, [self.body.index[name] for name in self.body.parts["left_arm"]]]


@pytest.mark.parametrize("name", ["pepper", "icub"])
def test_the_robot_moves_gently_and_touches_nothing(tmp_path, name):
    desk = Desk(tmp_path, name, size=1.0)
    joints = np.concatenate([desk.run(4, lively=False), desk.run(5)])
    assert np.ptp(desk.left_arm(joints), axis=0).max() > 0.1
    assert np.abs(np.diff(desk.left_arm(joints), axis=0)).max() / TICK_S < 1.15 * GENTLE["left_arm"]
    assert all(map(Gate(desk.body).is_clear, joints))
    assert [one.action for moment in desk.moments for one in moment.decisions].count("move along") == 1


def test_the_visitors_motion_changes_the_robots_unless_it_is_replayed(tmp_path):
    def moved(lively, **motion):
        return Desk(tmp_path, **motion).run(10, lively=lively)

    for method in ("keeping in step", "minimising free energy"):
        assert not np.allclose(moved(True, method=method), moved(False, method=method))
    replayed = moved(True, method="replayed")
    assert np.ptp(replayed[40:], axis=0).max() > 0.02
    assert (replayed == moved(False, method="replayed")).all()


@pytest.mark.parametrize(("method", "beats"), [("keeping in step", True), ("minimising free energy", False)])
def test_strokes_land_on_the_stressed_words_of_the_robots_own_speech(tmp_path, method, beats):
    def run(*words):
        desk = Desk(tmp_path, method=method)
        desk.run(6, lively=False)
        return desk, desk.run(5, *words, lively=False)[:, desk.body.index["RElbowRoll"]]

    (_, silent), (desk, speaking) = (
        run(),
        run(*understood(Desk(tmp_path).engine, [Heard("What are your opening hours?", "console")])),
    )
    began, say = next(
        (moment.t, order.command)
        for moment in desk.moments[120:]
        for order in moment.orders
        if isinstance(getattr(order, "command", None), Say)
    )
    words, lift = Sentence(say.text, began).beats(), speaking - silent
    assert len(words) >= 2
    for tick in (round((word - 6) / TICK_S) - 1 for word in words[:3]):
        assert bool(lift[tick - 6 : tick - 3].max() - lift[tick : tick + 3].min() > 0.08) is beats


@pytest.mark.parametrize("name", ["pepper", "icub"])
def test_the_robot_nods_once_in_a_pause_and_looks_back_at_the_visitor(tmp_path, name):
    desk = Desk(tmp_path, name)
    pitch = desk.body.index[desk.body.eye.pitch[0]]
    before = desk.run(5)[-1, pitch]
    nodding = np.concatenate([desk.run(0.5, VisitorPaused()), desk.run(1.5, VisitorPaused())])[:, pitch]
    assert desk.sent(Perform, since=5) == [Perform("small nod")]
    assert 0.08 < np.abs(nodding[:15] - before).max() < 0.15
    assert nodding[-1] == pytest.approx(before, abs=0.03)


PHRASE = Heard("We came over by train this morning", "microphone", began=1.0, ended=3.0)


@pytest.mark.parametrize(
    ("inputs", "nods"),
    [
        ([PHRASE], 1),
        ([replace(PHRASE, began=2.6)], 0),
        ([replace(PHRASE, person=2)], 0),
        ([replace(PHRASE, speaker_unsure=True)], 0),
        ([Heard(PHRASE.text, "kiosk")], 0),
        ([PHRASE, StaffStop()], 0),
        ([PHRASE, MoveBy("replayed")], 0),
        ([replace(PHRASE, text="There is a fire in the kitchen")], 0),
    ],
)
def test_only_a_phrase_that_the_visitor_spoke_gets_a_nod(inputs, nods):
    rig = Rig()
    rig.run(3, person())
    rig.tick(*inputs)
    rig.run(0.5, person())
    assert rig.sent(Perform).count(Perform("small nod")) == nods


@pytest.mark.parametrize(
    ("released", "today"), [("free energy", "keeping in step"), ("entropy alone", "minimising free energy")]
)
def test_a_method_under_its_released_name_is_the_same_rule(tmp_path, released, today):
    (tmp_path / "site.toml").write_text(f'[motion]\nmethod = "{released}"')
    assert open_site(tmp_path).config.motion.method == today
    assert input_from({"type": "StartTrial", "participant": "P1", "condition": released}) == StartTrial("P1", today)
    assert input_from({"type": "MoveBy", "method": released}) == MoveBy(today)


def test_motion_shrinks_and_then_stops_as_someone_comes_close(tmp_path):
    def extent(distance):
        desk = Desk(tmp_path, method="Perlin noise")
        desk.run(1)
        desk.run(2, distance=distance)
        return np.ptp(desk.left_arm(desk.run(3, distance=distance)), axis=0).max()

    far, near, too_near = map(extent, (1.4, 0.8, 0.5))
    assert far > 1.8 * near > 0.02
    assert too_near < 1e-3


def test_a_returned_wave_takes_its_arm_at_once_and_the_other_carries_on(tmp_path):
    desk = Desk(tmp_path)
    desk.run(10, lively=False)
    assert desk.sent(Follow)[-1].parts == {"left_arm", "right_arm", "torso"}
    desk.run(1.2, Gesture(1, "waving", 9.0, 10.0, 0.99, True, {}))
    assert desk.sent(Perform, since=10) == [Perform("wave")]
    assert {command.limbs for command in desk.sent(Follow, since=10.1)} == {("left_arm",)}


@pytest.mark.parametrize(
    "cause", [StaffStop(), Gesture(1, "punching", 3, 4, 0.99, True, PUNCH), MoveBy("still"), WatchDesk()]
)
def test_motion_stops_in_the_tick_that_gives_it_cause(tmp_path, cause):
    desk = Desk(tmp_path)
    desk.run(4)
    assert MOTION.name in desk.engine.state.board
    joints = desk.run(3, cause)
    assert not desk.sent(Follow | Improvise, since=4)
    assert np.ptp(desk.left_arm(joints[-20:]), axis=0).max() < 1e-3


def test_an_empty_lobby_asks_for_no_motion():
    rig = Rig()
    rig.run(2)
    assert not rig.sent(Improvise | Follow)


def test_a_frozen_trial_learns_nothing_but_the_stop_button_works():
    rig = Rig()
    rig.tick(Teach(PEN))
    rig.tick(StartTrial("P1", "random roadmap", freeze=True))
    board = rig.tick(Teach(CUP), StaffStop()).after.board
    assert (board[TAUGHT.name], board[STOPPED.name]) == ((PEN,), True)
    rig.tick(EndTrial())
    assert rig.tick(Teach(CUP)).after.board[TAUGHT.name] == (PEN, CUP)


def test_a_reset_trial_starts_from_nothing_and_the_site_loses_nothing(tmp_path):
    rig = Rig()
    memory = Memory(tmp_path / "usher.sqlite", rig.engine)
    memory.follow(rig.tick(Teach(PEN)))
    memory.follow(moment := rig.tick(StartTrial("P1", "keeping in step", reset=True)))
    assert not any(key.name in moment.after.board for key in learned())
    memory.follow(moment := rig.tick(Teach(CUP)))
    assert moment.after.board[TAUGHT.name] == (CUP,)
    memory.close()
    assert TAUGHT.load(recall(tmp_path / "usher.sqlite")[TAUGHT.name]) == (PEN,)
    rig.tick(StartTrial("P2", "keeping in step", reset=True, freeze=True))
    assert rig.tick(EndTrial()).after.board[TAUGHT.name] == (PEN,)


@pytest.mark.parametrize("participant", ["", "../up", "=1+1", "-2", "a b", "x" * 33])
def test_a_participant_id_must_be_safe_in_a_file_name_and_a_spreadsheet(participant):
    with pytest.raises(ValueError, match="participant id"):
        StartTrial(participant, "keeping in step")


def test_each_trial_is_exported_without_words_and_its_skeletons_read_back(tmp_path):
    desk = Desk(tmp_path)
    desk.run(0.5)
    desk.run(0.2, StartTrial("P07", "keeping in step"))
    desk.run(3, StartTrial("P07", "keeping in step", freeze=True), Heard("I am Ana Ruiz", "console"))
    desk.run(0.5, EndTrial())
    desk.files.close()
    _, folder = sorted((tmp_path / "trials").iterdir())
    events = list(csv.DictReader((folder / "events.csv").read_text().splitlines()))
    assert (events[0]["detail"], events[-1]["event"], events[-1]["t"]) == ("learning frozen", "end", "3.0")
    assert {(row["participant"], row["condition"]) for row in events} == {("P07", "keeping in step")}
    assert {"heard", "motion"} <= {row["event"] for row in events}
    assert "Ruiz" not in str(events)
    instants = list(mocap.read(folder / "skeletons.csv"))
    assert len(instants) == 60
    assert instants[0][1][0].joints == pytest.approx(np.array(desk.moments[14].people[0].skeleton))
    postures = [one for moment in desk.moments[14:74] for one in moment.inputs if isinstance(one, Posture)]
    assert len((folder / "robot.csv").read_text().splitlines()) == 1 + len(postures) > 5
    with pytest.raises(InputError, match="4 s or more"):
        Desk(tmp_path, replay=str(folder / "skeletons.csv"))


def test_a_trials_participant_can_be_the_partner_of_the_replayed_agent(tmp_path):
    pilot = Desk(tmp_path)
    pilot.run(5, StartTrial("pilot", "keeping in step"))
    pilot.files.close()
    (skeletons,) = tmp_path.glob("trials/*/skeletons.csv")
    own, generated = (Desk(tmp_path, method="replayed", replay=path).run(3) for path in (str(skeletons), None))
    assert not np.allclose(own, generated)


def test_the_desk_chooses_motion_without_torch():
    code = "import sys, deploy.services.motion, deploy.services.trials; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
