from collections import Counter
from itertools import islice

import cv2
import numpy as np
import pytest
from pydantic import ValidationError

from behaviours.helping.settings import HelpingSettings
from deploy.lab.studies.helping.desks import in_clip
from knowledge.bodies.anatomy import DeskBlock
from perception.objects import finder
from perception.objects.finder import ThingFinder
from perception.objects.settings import Kind
from perception.objects.surface import foreign
from perception.percepts.frames import Camera, Frame
from perception.percepts.objects import Things

ABOVE = Camera((0.5, 0.0, 1.55), ((0.0, 0.0, 1.0), (0.0, 1.0, 0.0), (-1.0, 0.0, 0.0)))
RED, BLUE, WHITE, SKIN = (216, 30, 50), (30, 100, 216), (250, 250, 250), (198, 136, 99)


class Scene:
    def __init__(self, *colours, desk=(200, 200, 200)):
        self.finder = ThingFinder([Kind(name=colour, colour=colour) for colour in colours], DeskBlock(0.2))
        self.t, self.seen, self.desk = 0.0, Things(), desk

    def show(self, seconds, *squares, light=(1, 1, 1), camera=ABOVE, own_arms=None):
        """A square of any colour but red, blue and white has an arm."""
        image = np.full((480, 640, 3), self.desk, np.uint8)
        for colour, x, y, half in squares:
            cv2.rectangle(image, (x - half, y - half), (x + half, y + half), colour, -1)
            if colour not in (RED, BLUE, WHITE):
                cv2.rectangle(image, (x - half // 2, 0), (x + half // 2, y), colour, -1)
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


def test_an_unchanged_desk_is_seldom_read_again_and_a_hand_is_still_seen_at_once(monkeypatch):
    scene, readings = Scene("red"), []
    scene.show(1, (RED, 300, 240, 15))
    monkeypatch.setattr(finder, "foreign", lambda *given: readings.append(1) or foreign(*given))
    assert scene.show(4, (RED, 300, 240, 15)) == ["stationary"] and len(readings) <= 3
    scene.show(0.1, (RED, 300, 240, 15), (SKIN, 420, 240, 40))
    assert len(scene.seen.hands) == 1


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


@pytest.mark.parametrize("skin", [(255, 219, 172), SKIN, (110, 70, 40)])
def test_things_and_hands_hold_under_changing_light(skin):
    scene, squares = Scene("red", "blue"), [(RED, 200, 240, 15), (BLUE, 400, 240, 15), (skin, 300, 100, 40)]
    scene.show(0.5, *squares)
    before = scene.seen.things
    for light in ((0.4, 0.4, 0.4), (1.25, 1.25, 1.25), (1.1, 0.95, 0.8), (0.7, 0.8, 0.95)):
        scene.show(0.7, *squares, light=light)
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


def test_the_robots_own_arm_is_neither_a_hand_nor_a_thing_even_beyond_where_its_encoders_put_it():
    scene, mask = Scene("red", desk=(90, 90, 90)), np.zeros((480, 640), bool)
    mask[:400, 200:400] = True
    assert scene.show(1, (SKIN, 300, 260, 40), (RED, 300, 350, 20), own_arms=mask) == []
    assert scene.seen.hands == ()
    scene.show(0.3, (WHITE, 400, 300, 50), own_arms=mask)
    assert scene.seen.hands == ()


def test_what_is_put_down_becomes_an_obstacle_until_its_place_is_seen_bare():
    scene, cup = Scene("red", desk=(170, 120, 70)), (WHITE, 400, 300, 30)
    scene.show(0.3)
    scene.show(0.3, cup)
    assert scene.seen.hands and not scene.seen.obstacles
    scene.show(1.3, cup)
    (obstacle,) = scene.seen.obstacles
    assert not scene.seen.hands and obstacle.position[:2] == pytest.approx((0.413, -0.115), abs=0.015)
    scene.show(0.3, camera=Camera())
    scene.show(0.3, own_arms=np.pad(np.ones((200, 200), bool), ((200, 80), (300, 140))))
    assert scene.seen.obstacles == (obstacle,)
    scene.show(0.3)
    assert not scene.seen.obstacles


def test_what_leans_over_the_visitors_edge_for_half_a_minute_is_no_hand():
    scene, stand = Scene("red"), (WHITE, 300, 30, 50)
    scene.desk = (90, 90, 90)
    scene.show(0.3, stand)
    assert scene.seen.hands
    scene.t += 30
    scene.show(0.3, stand)
    assert scene.seen.obstacles and not scene.seen.hands


@pytest.mark.parametrize("where", [(270, 200, 20), (300, 60, 35)], ids=["beside it", "under the wrist"])
def test_a_hand_at_rest_against_an_obstacle_stays_a_hand(where):
    scene, cup = Scene("red", desk=(90, 90, 90)), (WHITE, *where)
    scene.show(0.3, cup)
    scene.t += 30
    scene.show(0.3, cup)
    obstacles = scene.seen.obstacles
    scene.show(0.3, cup, (SKIN, 300, 260, 40))
    tips = [hand.tip for hand in scene.seen.hands]
    scene.show(6, cup, (SKIN, 300, 260, 40))
    assert obstacles and tips
    assert (scene.seen.obstacles, [hand.tip for hand in scene.seen.hands]) == (obstacles, tips)


@pytest.mark.parametrize(
    ("colours", "cause"),
    [(["#c68863"], "skin"), (["#808080"], "grey"), (["teal"], "choose from"), (["blue", "#2060e0"], "too alike")],
)
def test_a_colour_that_cannot_be_tracked_is_refused(colours, cause):
    with pytest.raises(ValidationError, match=cause):
        HelpingSettings(things=[{"name": f"thing {i}", "colour": colour} for i, colour in enumerate(colours)])


def test_three_real_cups_stay_three_through_a_shell_game(data):
    frames = [seen for _, seen in in_clip(data, "02_cups")][20:]
    assert Counter(len(seen.things) for seen in frames)[3] > 0.9 * len(frames)
    assert len({thing.id for seen in frames for thing in seen.things if thing.state == "moving"}) == 3


def test_real_hands_are_found_among_blocks_on_a_ruled_mat_and_unnamed_blocks_are_obstacles(data):
    frames = [seen for _, seen in islice(in_clip(data, "03_blocks"), 10, 40)]
    assert all(seen.hands and seen.obstacles for seen in frames)
    assert min(hand.tip[0] for seen in frames for hand in seen.hands) > 0.38
