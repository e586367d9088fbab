"""The debugger's controls, on a desk that runs on a virtual clock."""

import random
from contextlib import closing
from dataclasses import replace

import pytest

from behaviours.commands.base import Start
from behaviours.commands.robot import Freeze, Rest
from behaviours.perceiving.robot import StaffStop
from deploy.runtime.injector import InjectFaults, InjectGesture, InjectVisitor
from deploy.runtime.service import Service
from deploy.scenarios import BUILT_IN
from deploy.scenarios.playing import staged
from perception.percepts.speech import Heard, Meaning
from trees.engine.control import unforceable
from trees.engine.engine import TICK_S, Engine
from trees.engine.interventions import BreakOn, EditBoard, Force, Pause, StepOnce
from trees.recording.archive import Archive, first_difference
from trees.recording.format import Header, Tick, segments
from trees.recording.reader import Recording
from trees.recording.timeline import Recent
from trees.recording.writer import Recorder


class Hand(Service):
    def __init__(self, desk, director):
        self.desk, self.director, self.inputs, self.moments = desk, director, [], []
        desk.add(self)

    def poll(self, t):
        inputs, self.inputs = self.inputs, []
        return inputs

    def tick(self, *inputs, seconds=TICK_S):
        self.inputs, loop = list(inputs), self.desk.loop
        new = [loop.step(round(loop.ticks * TICK_S, 3)) for _ in range(round(seconds / TICK_S))]
        self.moments += new
        return new

    def until(self, wanted):
        return next(moment for _ in range(2000) if wanted(moment := self.tick()[0]))

    def node(self, name):
        return max(place for place, node in enumerate(self.desk.engine.spec) if node.name == name)


@pytest.fixture
def hand(tmp_path):
    with staged(BUILT_IN / "greeting.toml", fast=True, record=tmp_path / "run.mcap") as run:
        yield Hand(*run)


def started(moments):
    return [type(order.command) for moment in moments for order in moment.orders if isinstance(order, Start)]


def decided(moments):
    return [decision.action for moment in moments for decision in moment.decisions]


def test_a_pause_stills_the_robot_and_the_scenario_which_then_ends_as_expected(hand):
    hand.until(lambda moment: "greet" in decided([moment]))
    waving = hand.tick(seconds=0.5)[-1]
    paused = hand.tick(Pause(), seconds=30)
    assert started(paused) == [Freeze]
    assert not decided(paused)
    assert paused[-1].statuses == waving.statuses
    assert paused[-1].after.board["posture"] == paused[10].after.board["posture"]
    hand.tick(Pause(held=False))
    hand.until(lambda _: hand.director.over)
    assert hand.director.failures == []


def test_stay_safe_acts_during_a_pause_which_then_holds_the_robot_again(hand):
    hand.tick(seconds=1)
    hand.tick(Pause())
    flat = hand.tick(InjectFaults(("flat battery",)), seconds=0.5)
    assert "rest" in decided(flat)
    assert Rest in started(flat)
    assert started(hand.tick(InjectFaults(()), seconds=0.5)) == [Freeze]
    assert decided(hand.tick(StaffStop())) == ["stop"]


def test_nothing_that_safety_rests_on_can_be_forced_or_edited(hand):
    hand.tick(StaffStop(), seconds=0.5)
    names = "Usher", "Act", "Stay safe", "Is stopped by staff", "Stop", "Feel robot", "Is in service"
    assert {hand.node(name) for name in names} <= unforceable(hand.desk.engine.spec)
    [moment] = hand.tick(*(Force(hand.node(name), "F") for name in names), EditBoard("stopped by staff", False))
    assert moment.statuses[hand.node("Staff stop")] == "R"
    assert moment.after.debugging.forced == {}
    assert "Stay safe decides by it" in moment.faults[0]


def test_a_breakpoint_stops_on_the_tick_and_words_wait_for_the_next_step(hand):
    hand.tick(BreakOn(greet := hand.node("Greet"), "R"))
    hit = hand.until(lambda moment: moment.after.debugging.paused)
    assert (decided([hit])[0], hit.after.debugging.hit) == ("greet", greet)
    words = Heard("hello", "console")
    assert not [one for moment in hand.tick(words, seconds=1) for one in moment.inputs if isinstance(one, Meaning)]
    stepped, after = hand.tick(StepOnce(), seconds=0.1)
    assert [one.heard for one in stepped.inputs if isinstance(one, Meaning)] == [words]
    assert hand.node("Act") in stepped.costs
    assert hand.node("Act") not in after.costs


def test_forcing_a_guard_to_fail_prevents_its_action_until_it_is_released(hand):
    guard = hand.node("Is desk free")
    assert "greet" not in decided(hand.tick(Force(guard, "F"), seconds=12))
    assert "greet" in decided(hand.tick(Force(guard, None)))


@pytest.mark.parametrize("seed", range(3))
def test_any_interventions_replay_the_same_from_the_start_and_from_each_keyframe(tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / "run.mcap"
    with staged(BUILT_IN / "greeting.toml", fast=True, record=path) as run:
        hand = Hand(*run)
        for _ in range(80):
            last = hand.tick()[0]
            node = chance.choice([place for place, status in enumerate(last.statuses) if status != "-"])
            choices = (
                *(Pause(), Pause(held=False), Pause(held=False), StepOnce(), StaffStop(chance.random() < 0.2)),
                *(Force(node, chance.choice("SFR")), BreakOn(node, "R"), EditBoard("gaze", [2, 1, 1])),
                *(Force(forced, None) for forced in last.after.debugging.forced),
                *(InjectVisitor(), InjectGesture(1_000_001, "waving"), InjectFaults(())),
                InjectFaults(("flat battery",) * (chance.random() < 0.3)),
            )
            hand.tick(chance.choice(choices), seconds=0.2)
    config = hand.desk.setup.site.config
    with closing(Recording(path)) as recording:
        assert first_difference(recording, Engine(config)) == (len(hand.moments), None)
    with closing(Archive(lambda: [path], Engine(config))) as archive:
        for then in chance.sample(hand.moments, 60):
            now = archive.at(then.t)
            assert (Tick.of(now), now.after) == (Tick.of(then), then.after)


def test_a_live_timeline_fills_its_gaps_from_segments_that_are_still_being_written(hand, tmp_path):
    setup, folder = hand.desk.setup, tmp_path / "recordings"
    folder.mkdir()
    hand.tick(seconds=10)
    hand.tick(InjectFaults(("blind camera",)), seconds=30)
    header = Header(setup.site.config, setup.spec, setup.began)
    archive = Archive(lambda: segments(folder, setup.began), Engine(setup.site.config))
    with closing(Recorder(folder, header)) as recorder, closing(archive):
        timeline = Recent(archive)
        for moment in hand.moments:
            recorder.write(moment)
            if moment.notable:
                timeline.add(moment)
        assert len(segments(folder, setup.began)) > 1
        for then in hand.moments[3:-40:37]:
            assert timeline.at(then.t).tick in (then.tick - 1, then.tick)
        assert [replace(moment, notable=False) for moment in timeline.between(5.0, 9.0)] == [
            replace(moment, notable=False) for moment in hand.moments[100:181]
        ]


def test_without_the_tree_that_made_it_a_recording_still_gives_each_status(hand, tmp_path):
    hand.tick(seconds=10)
    hand.desk.close()
    with closing(Archive(lambda: [tmp_path / "run.mcap"], None)) as archive:
        assert [(m.statuses, m.people) for m in archive.between(0, 10)] == [
            (m.statuses, m.people) for m in hand.moments
        ]
        assert "Good morning" in next(line.text for line in archive.lines(10) if line.kind == "said")
