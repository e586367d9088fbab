from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from behaviours.commands.office import Alert
from behaviours.commands.robot import BODY, Freeze, Rest, RobotState, Say
from behaviours.perceiving.robot import StaffStop
from perception.percepts.people import Engagement, People
from perception.percepts.speech import Heard
from tests.rig import HEALTHY, MONDAY, Rig, person
from trees.engine.engine import TICK_S


def test_a_stop_cuts_speech_and_motion_in_the_tick_that_brings_it():
    rig = Rig()
    rig.run(0.3, person())
    assert rig.holding(Say)
    rig.tick(StaffStop())
    assert rig.holding(Freeze)
    assert not rig.holding(Say)


def test_a_touch_stop_ends_ten_seconds_after_release():
    rig = Rig()
    rig.tick(replace(HEALTHY, head_touched=True))
    rig.run(15)
    rig.tick(HEALTHY)
    rig.run(9.9)
    assert rig.holding(Freeze)
    rig.run(0.2)
    assert not rig.holding(Freeze)


def test_a_low_battery_has_to_charge_well_above_the_limit():
    rig, resting = Rig(), []
    for percent in (16.0, 15.0, 20.0, 31.0, 20.0):
        rig.tick(replace(HEALTHY, battery=percent))
        resting.append(rig.holding(Rest))
    assert resting == [False, True, True, False, False]


@pytest.mark.parametrize(
    ("safety", "hours_on", "closed"),
    [
        ({}, 0, False),
        ({"opens": "08:00", "closes": "18:00"}, 0, False),
        ({"opens": "08:00", "closes": "18:00"}, 9, True),
        ({"opens": "20:00", "closes": "06:00"}, 0, True),
        ({"opens": "20:00", "closes": "06:00"}, 16, False),
        ({"closed_days": ["mon"]}, 0, True),
    ],
)
def test_the_robot_rests_outside_opening_hours(safety, hours_on, closed):
    rig = Rig(began=MONDAY + timedelta(hours=hours_on), safety=safety)
    rig.tick()
    assert rig.holding(Rest) == closed


def test_a_short_outage_keeps_the_visit_and_only_a_lasting_one_is_reported_once():
    rig = Rig()
    rig.run(3, person())
    rig.tick(RobotState())
    for _ in range(40):
        rig.tick()
    rig.tick(HEALTHY)
    rig.run(2, person())
    assert (len(rig.decided("greet")), rig.decided("say goodbye"), rig.sent(Alert)) == (1, [], [])
    rig.tick(RobotState())
    rig.run(60)
    assert [alert.title for alert in rig.sent(Alert)] == ["The robot is not answering"]


def test_the_camera_is_given_its_time_afresh_when_the_robot_comes_back():
    rig = Rig(safety={"report_outage_s": 1})
    rig.tick()
    for state, ticks in (RobotState(), 30), (HEALTHY, 15):
        for _ in range(ticks):
            rig.tick(state)
    assert len(rig.sent(Alert)) == 1
    for _ in range(10):
        rig.tick()
    assert "camera" in rig.sent(Alert)[1].title


people = st.lists(
    st.builds(person, st.integers(1, 3), st.sampled_from([0.9, 2.0, 4.0]), st.sampled_from(Engagement)),
    unique_by=lambda one: one.id,
).map(lambda some: People(0.0, tuple(some)))
happenings = st.one_of(
    people,
    people,
    st.builds(StaffStop, st.booleans()),
    st.builds(replace, st.just(HEALTHY), linked=st.booleans(), head_touched=st.booleans(), hot=st.booleans()),
    st.just(HEALTHY),
    st.builds(Heard, st.sampled_from(["why did you greet me?", "yes", "Ana Ruiz", ""]), st.just("console")),
)


@given(st.lists(st.tuples(happenings, st.integers(1, 25)), max_size=25))
def test_stop_always_wins_and_each_part_has_one_running_owner(script):
    rig, stopped = Rig(safety={"cool_down_s": 0, "touch_stop_s": 1}), False
    for happening, ticks in script:
        stopped = happening.held if isinstance(happening, StaffStop) else stopped
        for tick in range(ticks):
            moment = rig.tick(*[happening][tick:])
            parts = [part for command in rig.live.values() for part in command.parts]
            assert len(parts) == len(set(parts))
            assert all(moment.statuses[node] == "R" for node in rig.engine.state.held)
            assert not moment.faults
            if stopped:
                moving = [command for command in rig.live.values() if command.parts & (BODY | {"voice"})]
                assert moving == [Freeze()]


@pytest.mark.parametrize(
    ("name", "method"),
    [
        *((name, "source") for name in ("Is stopped by staff", "Is head touched", "Is too hot", "Is closed")),
        ("Has check failed", "check"),
        ("Feel robot", "act"),
    ],
)
def test_a_safety_check_that_raises_is_a_hazard_and_staff_are_told_once(monkeypatch, name, method):
    rig = Rig()
    rig.run(1, person())
    with monkeypatch.context() as patch:
        for leaf in (node for node in rig.engine.nodes if node.name == name):
            patch.setattr(leaf, method, lambda *_: {}["Ana Ruiz"])
        # So that it is not skipped, as nothing that it reads has changed.
        rig.engine.restore(rig.engine.state)
        rig.run(TICK_S, person())
        assert rig.holding(Freeze)
        rig.run(12, person())
    assert len(rig.sent(Freeze)) == 1
    (alert,) = rig.sent(Alert)
    assert alert.title == "A safety check has failed"
    assert "test_safety.py" in alert.text
    assert "Ana" not in alert.text
    rig.run(5.2, person())
    assert not rig.holding(Freeze)


def test_a_robot_that_will_not_wake_is_reported_once_with_the_cause_and_left_at_rest():
    rig = Rig()
    rig.tick(replace(HEALTHY, fault="The knee's brake has failed.", disabled=True))
    rig.run(10, person())
    assert [alert.text.endswith("The knee's brake has failed.") for alert in rig.sent(Alert)] == [True]
    assert rig.holding(Rest)
    rig.tick(replace(HEALTHY, fault="A wheel has failed.", disabled=True))
    assert rig.sent(Alert)[1].text.endswith("A wheel has failed.")
    rig.tick(HEALTHY)
    assert not rig.holding(Rest)


def test_opening_hours_with_an_offset_are_refused_since_they_could_never_be_compared():
    with pytest.raises(ValueError, match="no offset"):
        Rig(safety={"closes": "18:00Z"})


def test_a_question_left_open_by_a_stop_is_put_again_and_the_silent_visitor_is_let_go():
    rig = Rig()
    rig.run(3, person())
    rig.tick(StaffStop())
    rig.run(1, person())
    rig.tick(StaffStop(held=False))
    rig.run(30, person())
    assert rig.decided("say goodbye")
