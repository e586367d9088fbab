import itertools
import math
import subprocess
import sys

import numpy as np
import pytest

from behaviours.commands.robot import Ability, LookAt, Perform, PointAt
from deploy.robots.peripherals import equipped
from deploy.robots.screen.expression import STEP_S, Mouth
from deploy.site.folder import open_site
from perception.speech.sound import RATE, Played


@pytest.mark.parametrize("bearing_deg", [-170, -120, -90, -65, -10, 0, 20, 45, 90, 135, 180])
def test_it_shows_the_way_in_any_direction(figure, bearing_deg):
    bearing = math.radians(bearing_deg)
    shown = figure.do(PointAt((4 * math.cos(bearing), 4 * math.sin(bearing), 1.1)))
    assert [outcome.ok for outcome in figure.outcomes] == [True]
    assert abs((shown[-1]["way"] - bearing_deg + 180) % 360 - 180) < 6
    assert figure.do(LookAt((2.0, 0.0, 1.4)))[-1]["way"] is None


@pytest.mark.parametrize("gesture", ["wave", "bow", "nod", "shake head", "look away", "lean in", "lean away"])
def test_a_gesture_is_seen_and_is_not_taken_for_pointing(figure, gesture):
    shown = figure.do(Perform(gesture), 8.0)
    assert [outcome.ok for outcome in figure.outcomes] == [True]
    assert np.ptp([[one["turn"], one["tilt"], one["lean"], *one["right"]] for one in shown], axis=0).max() > 0.08
    assert {one["way"] for one in shown} == {None}


def test_it_looks_at_the_visitor_and_nods_twice(figure):
    looking = figure.do(LookAt((1.0, 0.5, 1.0)))[-1]
    assert looking["turn"] == pytest.approx(math.atan(0.5), abs=0.05)
    assert looking["tilt"] > 0.2
    down = [one["tilt"] > looking["tilt"] + 0.08 for one in figure.do(Perform("nod"))]
    assert [is_down for is_down, _ in itertools.groupby(down)].count(True) == 2


def test_a_silent_site_goes_by_captions(figure):
    assert Ability.SPEAK not in figure.driver.abilities


def test_the_mouth_opens_with_the_sound_and_shuts_when_it_is_cut():
    tone, mouth = (12_000 * np.sin(np.arange(RATE) / 5)).astype(np.int16), Mouth()
    mouth.follow(Played(10.0, np.concatenate([tone, 0 * tone, tone // 6])), now=9.9)
    mouth.follow(Played(14.0, tone), now=10.1)

    def at(t):
        return [*mouth.levels, *[0] * 200][int((t - mouth.since) / STEP_S)]

    assert at(14.5) == at(10.5) > at(12.5) > at(11.5) == at(13.5) == 0
    mouth.follow(Played(10.4, tone[:0]), now=10.4)
    assert at(10.2) > at(10.5) == at(14.5) == 0


@pytest.mark.parametrize(
    ("settings", "robot", "camera", "microphone"),
    [
        ("", "screen", 0, True),
        ('robot.kind = "screen"\nrunning.camera = "robot"', None, 0, True),
        ("running.camera = 2\nspeech.microphone = false", "screen", 2, False),
        ('speech.microphone = "USB"', "screen", 0, "USB"),
        ('robot.kind = "screen"', "sim", "robot", False),
    ],
)
def test_the_webcam_and_microphone_are_on_unless_the_site_chooses(tmp_path, settings, robot, camera, microphone):
    (tmp_path / "site.toml").write_text(settings)
    chosen = equipped(open_site(tmp_path).on(robot)).settings
    assert (chosen.running.camera, chosen.speech.microphone) == (camera, microphone)


def test_it_loads_no_simulator():
    code = "import sys, deploy.robots.worker, deploy.robots.screen.driver; sys.exit('mujoco' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
