from collections import Counter

import cv2
import numpy as np
import pytest
from pydantic import ValidationError

from behaviours.helping.settings import HelpingSettings
from knowledge.bodies.anatomy import DeskBlock
from perception.objects.finder import ThingFinder
from perception.objects.settings import Kind
from perception.percepts.frames import Camera, Frame
from perception.percepts.objects import Things
from perception.sources.video import Video

ABOVE = Camera((0.5, 0.0, 1.55), ((0.0, 0.0, 1.0), (0.0, 1.0, 0.0), (-1.0, 0.0, 0.0)))
RED, BLUE, SKIN = (216, 30, 50), (30, 100, 216), (198, 136, 99)


class Scene:
    def __init__(self, *colours, desk=(200, 200, 200)):
        self.finder = ThingFinder([Kind(name=colour, colour=colour) for colour in colours], DeskBlock(0.2))
        self.t, self.seen, self.desk = 0.0, Things(), desk

    def show(self, seconds, *squares, light=(1, 1, 1), camera=ABOVE, own_arms=None):
        image = np.full((480, 640, 3), self.desk, np.uint8)
        for colour, x, y, half in squares:
            cv2.rectangle(image, (x - half, y - half), (x + half, y + half), colour, -1)
        image = (image * np.array(light)).clip(0, 255).astype(np.uint8)
        for _ in range(round(seconds * 10)):
            self.t += 0.1
            self.seen = (self.finder.see(Frame(self.t, image, camera, own_arms)) or [self.seen])[-1]
        return [thing.state for thing in self.seen.things]


def test_a_thing_is_moving_once_it_has_travelled_50_pixels():
    scene = Scene("red")
    assert scene.show(0.5, (RED, 300, 240, 15)) == scene.show(0.1, (RED, 344, 240, 15)) == ["stationary"]
    assert scene.show(0.1, (RED, 354, 240, 15)) == ["moving"]
    assert scene.show(1, (RED, 354, 240, 15)) == ["stationary"]


def test_a_thing_is_occluded_after_half_a_second_and_gone_after_two():
    scene = Scene("red")
    scene.show(0.5, (RED, 300, 240, 15))
    assert (scene.show(0.4), scene.show(0.3), scene.show(1.5)) == (["stationary"], ["occluded"], [])


def test_under_a_hand_it_stays_occluded_and_out_of_view_it_is_unknown():
    scene = Scene("red")
    scene.show(0.5, (RED, 300, 240, 15))
    assert scene.show(3, (SKIN, 300, 240, 40)) == ["occluded"]
    assert len(scene.seen.hands) == 1
    assert scene.show(3, camera=Camera()) == ["unknown"]
    assert not scene.seen.in_view


@pytest.mark.parametrize("light", [(0.4, 0.4, 0.4), (1.25, 1.25, 1.25), (1.1, 0.95, 0.8), (0.7, 0.8, 0.95)])
@pytest.mark.parametrize("skin", [(255, 219, 172), SKIN, (110, 70, 40)])
def test_things_and_hands_hold_under_changing_light(light, skin):
    scene, squares = Scene("red", "blue"), [(RED, 200, 240, 15), (BLUE, 400, 240, 15), (skin, 300, 100, 40)]
    scene.show(0.5, *squares)
    before = scene.seen.things
    scene.show(1, *squares, light=light)
    assert (len(before), scene.seen.things, len(scene.seen.hands)) == (2, before, 1)


def test_two_things_of_one_colour_keep_their_ids_through_touching():
    scene = Scene("red")
    scene.show(0.5, (RED, 200, 240, 15), (RED, 300, 240, 15))
    order = [thing.id for thing in sorted(scene.seen.things, key=lambda thing: thing.position[1])]
    for x in (*range(200, 273, 8), *[272] * 10, *range(272, 200, -8)):
        scene.show(0.1, (RED, x, 240, 15), (RED, 300, 240, 15))
        assert [thing.is_seen for thing in scene.seen.things] == [True, True]
    assert [thing.id for thing in sorted(scene.seen.things, key=lambda thing: thing.position[1])] == order


def test_a_thing_slid_under_a_hand_keeps_its_one_track_and_its_size():
    scene = Scene("red")
    scene.show(0.5, (RED, 200, 240, 20))
    (before,) = scene.seen.things
    for x in range(200, 330, 10):
        assert len(scene.show(0.1, (RED, x, 240, 20), (SKIN, x, 240 - 18 * (x > 260), 30))) == 1
    scene.show(1, (RED, 320, 240, 20))
    assert [thing.id for thing in scene.seen.things] == [before.id]
    assert before.size == pytest.approx((0.057, 0.057), abs=0.01)


def test_the_robots_own_arm_is_neither_a_hand_nor_a_thing():
    scene, mask = Scene("red"), np.zeros((480, 640), bool)
    mask[200:400, 200:400] = True
    assert scene.show(1, (SKIN, 300, 260, 40), (RED, 300, 350, 20), own_arms=mask) == []
    assert scene.seen.hands == ()


def test_a_desk_that_hides_hands_counts_as_out_of_view():
    scene = Scene("blue", desk=(170, 120, 70))
    scene.seen = Things(in_view=False)
    scene.show(1, (BLUE, 300, 240, 15))
    assert not scene.seen.in_view


@pytest.mark.parametrize(
    ("colours", "cause"),
    [(["#c68863"], "skin"), (["#808080"], "grey"), (["teal"], "choose from"), (["blue", "#2060e0"], "too alike")],
)
def test_a_colour_that_cannot_be_tracked_is_refused(colours, cause):
    with pytest.raises(ValidationError, match=cause):
        HelpingSettings(things=[{"name": f"thing {i}", "colour": colour} for i, colour in enumerate(colours)])


def watch(data, clip, *colours):
    finder, seen = Scene(*colours).finder, Things()
    for frame in Video(data / "video" / f"sam2_{clip}.mp4", ABOVE):
        seen = (finder.see(frame) or [seen])[-1]
        yield seen


def test_three_real_cups_stay_three_through_a_shell_game(data):
    frames = list(watch(data, "02_cups", "red"))
    assert Counter(len(seen.things) for seen in frames)[3] > 0.95 * len(frames)
    assert len({thing.id for seen in frames for thing in seen.things if thing.state == "moving"}) == 3


def test_a_real_mug_is_held_beside_a_hand(data):
    frames = list(watch(data, "04_coffee", "blue"))[3:]
    mugs = [min(seen.things, key=lambda thing: thing.position[1]) for seen in frames]
    assert {(mug.id, mug.is_seen) for mug in mugs} == {(mugs[0].id, True)}
    assert all(seen.hands for seen in frames)
