import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from behaviours.commands.robot import Ability, PointAt, Push, RobotState
from behaviours.helping.expecting import GRAPH, TIMINGS
from behaviours.helping.practising import Practise
from behaviours.helping.things import TAUGHT, WATCH_UNTIL, Teach, WatchDesk
from behaviours.perceiving.robot import StaffStop
from knowledge.helping.attempt import AGAIN
from knowledge.helping.clearance import CLEARANCE_M, room_m
from knowledge.helping.graph import ActionGraph, ActionStep, Timing
from knowledge.storage.formats import upgraded
from perception.objects.settings import Kind
from perception.percepts.objects import Hand, Obstacle, Thing, Things, ThingState
from perception.percepts.people import Gesture, People
from perception.percepts.speech import Heard
from tests.rig import Rig, person
from trees.engine.forking import explainer_for
from trees.engine.moment import State

BADGE, PEN = Thing(1, "badge", (0.35, 0.0, 0.76)), Thing(2, "pen", (0.35, 0.06, 0.76))


class Desk(Rig):
    obstacles = ()

    def __init__(self, *things, taken=2, not_taken=0, **settings):
        super().__init__(helping={"things": [{"name": "badge", "colour": "green"}], **settings})
        self.things, graph = things or (BADGE,), ActionGraph()
        for thing in self.things:
            for then in [ActionStep("take", (thing.name,))] * taken + [None] * not_taken:
                graph = graph.with_step(ActionStep("reach straight", (thing.name,)), 2.0, then)
        self.engine.restore(State(board={GRAPH.name: graph}))

    def hand(self, seconds, start=None, end=None, y=0.0):
        for i in range(ticks := round(seconds * 20)):
            x = start and start + ((end or start) - start) * (i + 1) / ticks
            self.tick(
                Things(self.things, (Hand((x, y, 0.79), (x + 0.2, y, 0.85)),) if x else (), obstacles=self.obstacles)
            )

    def get_stuck(self, y=0.0):
        self.hand(1, 0.84, 0.55, y)
        self.hand(2.7, 0.55, y=y)


def test_a_hand_that_stops_short_is_handed_the_thing_and_never_touched():
    desk = Desk()
    desk.get_stuck()
    (push,) = desk.sent(Push)
    assert push.target[0] == 0.55
    assert room_m([push.thing, push.target], [Hand((0.55, 0, 0.79), (0.75, 0, 0.85))]) >= CLEARANCE_M
    answer = explainer_for(desk.engine.desk.config, desk.moments).answer("Why did you help?").text
    assert answer.endswith("reached for the badge and stopped short.")


def test_the_papers_model_helps_ln_2_5_seconds_after_the_usual_delay_and_keeps_the_thing():
    desk = Desk(model="baraglia")
    desk.hand(4, 0.55)
    helped = next(moment.t for moment in desk.moments if any(one.action == "help" for one in moment.decisions))
    assert helped == pytest.approx(2.0 + math.log(2.5), abs=0.06)
    assert desk.sent(Push)[0].target[0] < BADGE.position[0]


def test_the_released_name_of_the_papers_model_still_chooses_it():
    assert upgraded("settings", {"helping": {"model": "paper"}}, 1)["helping"] == {"model": "baraglia"}


@pytest.mark.parametrize(("can_push", "learns"), [(False, True), (True, False)])
def test_the_papers_model_learns_by_watching_only_on_a_robot_that_cannot_practise(can_push, learns):
    desk = Desk(taken=0, model="baraglia")
    if not can_push:
        desk.tick(RobotState(True, (Ability.SPEAK, Ability.POINT, Ability.LOOK)))
    desk.hand(1, 0.84, 0.36)
    desk.things = (replace(BADGE, state=ThingState.OCCLUDED),)
    desk.hand(0.3, 0.36)
    desk.things = ()
    desk.hand(1)
    desk.things = (BADGE,)
    desk.get_stuck()
    assert bool(desk.decided("point and tell")) == learns and not desk.sent(Push)


def test_someone_who_pauses_for_long_goes_on_and_then_gets_stuck_is_helped_again():
    desk = Desk()
    desk.hand(1, 0.84, 0.6)
    while not desk.decided("help"):
        desk.hand(0.05, 0.6)
        assert desk.t < 5
    desk._due.clear()
    desk.hand(1.8, 0.6)
    desk._due.clear()
    desk.hand(0.5, 0.6, 0.5)
    assert len(desk.decided("help")) == 1
    desk.hand(2.7, 0.5)
    assert len(desk.decided("help")) == 2


@pytest.mark.parametrize("model", ["usher", "baraglia"])
def test_something_unrecognised_in_the_way_is_not_pushed_into(model):
    desk = Desk(model=model)
    desk.obstacles = (Obstacle((0.45, 0.0, 0.75), (0.04, 0.6)), Obstacle((0.24, 0.0, 0.75), (0.04, 0.2)))
    desk.get_stuck()
    desk.hand(1, 0.55)
    assert desk.decided("point and tell") and not desk.sent(Push)


def test_a_push_that_was_stopped_is_not_taken_up_again_when_the_stop_is_lifted():
    desk = Desk()
    desk.get_stuck()
    assert desk.holding(Push)
    desk.tick(StaffStop())
    desk.hand(0.5, 0.55)
    desk.tick(StaffStop(held=False))
    desk.hand(2, 0.55)
    assert len(desk.sent(Push)) == 1


def test_help_goes_on_while_the_robots_own_hand_hides_the_thing():
    desk = Desk()
    desk.hand(1, 0.84, 0.55)
    while not desk.holding(Push):
        desk.hand(0.05, 0.55)
        assert desk.t < 5
    desk.things = ()
    desk.hand(2, 0.55)
    assert not desk.decided("stop helping")


def test_a_hand_that_draws_far_back_and_fails_again_is_helped_at_once():
    desk = Desk()
    desk.engine.restore(State(board=desk.engine.state.board | {TIMINGS.name: {AGAIN: Timing(0, 0.2)}}))
    for seconds, start, end in ((1, 0.84, 0.55), (0.5, 0.55, 0.55), (0.5, 0.55, 0.7), (0.5, 0.7, 0.55)):
        desk.hand(seconds, start, end)
    assert not desk.decided("help")
    desk.hand(0.6, 0.55)
    assert desk.decided("help")


def test_the_robot_looks_down_for_a_lean_however_near_the_camera_takes_them_to_be():
    desk, standing = Desk(), replace(person(), head=(0.86, 0, 1.6), distance_m=0.86)
    desk.run(12, standing)
    assert not desk.decided("watch the desk")
    desk.run(0.1, replace(standing, head=(0.76, 0, 1.6)))
    assert desk.decided("watch the desk")


def test_a_robot_that_knows_no_steps_watches_the_desk_in_a_lull():
    desk = Desk(taken=0)
    desk.run(12, replace(person(), head=(1.0, 0, 1.6), distance_m=1.0))
    assert desk.decided("watch the desk")


def test_a_bow_that_brings_a_head_over_the_desk_does_not_start_a_look_down():
    desk, standing = Desk(taken=0), replace(person(), head=(1.15, 0, 1.6), distance_m=1.15)
    while desk.t < 15:
        desk.run(1, standing)
        desk.run(1.3, replace(standing, head=(0.98, 0, 1.35)))
    assert not desk.decided("watch the desk")


def test_a_look_down_is_not_broken_off_because_it_makes_the_head_seem_further_away():
    desk, standing = Desk(taken=0), replace(person(), head=(1.05, 0, 1.6), distance_m=1.05)
    while not desk.decided("watch the desk"):
        desk.run(0.1, standing)
        assert desk.t < 15
    for x in (1.2, 1.05) * 2:
        desk.run(0.5, replace(standing, head=(x, 0, 1.6)))
        assert desk.engine.state.board[WATCH_UNTIL.name] > desk.t


def test_staff_can_have_the_desk_looked_at_before_any_thing_is_taught():
    rig = Rig()
    rig.tick(WatchDesk())
    assert rig.decided("watch the desk")


@pytest.mark.parametrize(("later_s", "returned"), [(1, False), (3, True)])
def test_bending_over_the_desk_for_a_thing_is_not_returned_as_a_bow(later_s, returned):
    desk = Desk()
    desk.hand(1, 0.84, 0.45)
    desk.hand(later_s)
    desk.tick(People(desk.t, (person(),)), Gesture(1, "bowing", desk.t - 1, desk.t, 0.95))
    desk.hand(0.5)
    assert bool(desk.decided("return bow")) == returned


def test_a_slow_hand_is_left_alone():
    desk = Desk()
    desk.hand(12, 0.84, 0.4)
    assert not desk.decided("help")


def test_an_unlikely_step_is_not_acted_on_and_the_answer_says_so():
    desk = Desk(taken=1, not_taken=3)
    desk.get_stuck()
    assert not desk.decided("help")
    answer = explainer_for(desk.engine.desk.config, desk.moments).answer("Why didn't you help?").text
    assert "because I was not sure enough what" in answer


@pytest.mark.parametrize(
    "change",
    [
        lambda desk: desk.hand(0.2, 0.55, 0.45),
        lambda desk: desk.hand(0.8),
        lambda desk: desk.tick(Heard("No, thanks.", "scripted")),
        lambda desk: desk.tick(Heard("Stop!", "scripted")),
        lambda desk: desk.tick(Things(desk.things, in_view=False)),
        lambda desk: desk.tick(
            Things(desk.things, (Hand((0.55, 0, 0.79), (0.75, 0, 0.85)), Hand((0.36, 0.03, 0.79), (0.5, 0.4, 0.9))))
        ),
    ],
    ids=["goes on", "withdraws", "says no", "says stop", "out of view", "another hand"],
)
def test_the_arm_stops_at_once(change):
    desk = Desk()
    desk.hand(1, 0.84, 0.55)
    while not desk.holding(Push):
        desk.hand(0.05, 0.55)
        assert desk.t < 5
    desk._due.clear()
    change(desk)
    assert not desk.holding(Push)


def test_between_two_close_things_it_asks_and_takes_the_answer():
    desk = Desk(BADGE, PEN)
    desk.get_stuck(y=0.025)
    assert desk.decided("ask which") and not desk.sent(Push)
    desk.tick(Heard("No, the pen", "scripted"))
    desk.hand(0.3, 0.55, y=0.025)
    assert [push.thing for push in desk.sent(Push)] == [PEN.position]


def pens(*places):
    return [Thing(n, "pen", (*place, 0.76)) for n, place in enumerate(places, 2)]


@pytest.mark.parametrize(("others", "bends"), [(pens((0.45, 0.08)), 0), (pens((0.48, 0.11), (0.48, -0.11)), 1)])
def test_a_push_keeps_clear_of_other_things(others, bends):
    desk = Desk(BADGE, *others, ask_below=0)
    desk.hand(1, 0.84, 0.59)
    desk.hand(2.7, 0.59)
    (push,) = desk.sent(Push)
    assert len(push.via) == bends
    way = np.concatenate([np.linspace(a, b, 50) for a, b in pairwise([push.thing, *push.via, push.target])])
    assert all(np.abs(way - other.position).max(1).min() > 0.04 for other in others)


def test_a_thing_that_is_hemmed_in_is_pointed_at_and_the_answer_says_why():
    desk = Desk(
        BADGE, *pens((0.39, 0.065), (0.39, -0.065)), Thing(9, "tray", (0.41, 0, 0.76), ThingState.UNKNOWN), ask_below=0
    )
    desk.get_stuck()
    assert desk.decided("point and tell") and not desk.sent(Push)
    answer = explainer_for(desk.engine.desk.config, desk.moments).answer("Why did you only point?").text
    assert "another thing was in the way" in answer, answer


def test_a_robot_that_cannot_push_points_and_tells():
    desk = Desk()
    desk.tick(RobotState(True, (Ability.SPEAK, Ability.POINT, Ability.LOOK)))
    desk.get_stuck()
    assert desk.decided("point and tell") and desk.sent(PointAt) and not desk.sent(Push)


def test_a_visitor_ends_the_practice():
    desk = Desk()
    desk.tick(Practise())
    desk.hand(2.5)
    assert any(type(command).__name__ == "ReachOver" for command in desk.live.values())
    desk.run(1, person())
    assert desk.decided("greet") and not desk.sent(Push)


def test_what_is_learned_and_taught_is_kept_and_survives_being_stored():
    desk = Desk()
    desk.tick(Teach(Kind(name="pen", colour="#2050d0")))
    for key in (GRAPH, TAUGHT):
        value = desk.engine.state.board[key.name]
        assert key.kept and key.load(key.dump(value)) == value
