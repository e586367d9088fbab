"""Posters and screens, made from a photograph that ships with matplotlib."""

import itertools

import cv2
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

from perception.people.finder import PeopleFinder
from perception.people.settings import VisionSettings
from perception.percepts.frames import Camera, Frame
from perception.percepts.people import Engagement
from perception.sources.video import Video
from perception.watcher import Watcher

PORTRAIT = cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))[..., ::-1]
NOISE = np.random.default_rng(0).normal(0, 4, (3, 480, 640, 3))


def wall(t, x=200.0, exposure=1.0):
    placed = np.array([[0.5, 0, x], [0, 0.5, 120]])
    image = cv2.warpAffine(cv2.blur(PORTRAIT, (2, 2)), placed, (640, 480), borderValue=(180, 180, 170))
    return Frame(t, (image * exposure + NOISE[round(4 * t) % 3]).clip(0, 255).astype(np.uint8), Camera())


def counts(frames, **settings):
    finder = PeopleFinder(VisionSettings(**settings))
    return [len(finder.find(frame)) for frame in frames]


def engaged(frames, **settings):
    watcher = Watcher(VisionSettings(**settings))
    return [[one.engagement is Engagement.ENGAGED for one in watcher.see(frame)[0].people] for frame in frames]


def unframed(t, x=0.0, camera=None):
    """The photograph fills the picture, so nothing shows where it ends."""
    image = cv2.warpAffine(PORTRAIT, np.array([[0.8, 0, 115 + x], [0, 0.8, 0]]), (640, 480), borderMode=1)
    return Frame(t, (image + NOISE[round(8 * t) % 3]).clip(0, 255).astype(np.uint8), camera or Camera())


def test_a_poster_is_never_engaged_and_the_same_figure_is_once_it_sways():
    seen = engaged(unframed(t, 4 * np.sin(3 * t) * (t > 2)) for t in np.arange(0, 3, 0.125))
    assert seen[1:17] == [[False]] * 16 and seen[-1] == [True]


def test_a_poster_does_not_come_to_life_when_something_passes_in_front():
    def crossed(t):
        frame, left = unframed(t), round(600 * (t - 1))
        frame.image[:, max(left - 100, 0) : max(left, 0)] = 200, 40, 40
        return frame

    assert not any(map(any, engaged(map(crossed, np.arange(0.9, 3, 0.1)))))


def test_a_poster_does_not_come_to_life_when_the_robot_turns_its_head():
    def turned(t):
        yaw = 0.03 * np.sin(2 * t)
        rotation = (np.cos(yaw), -np.sin(yaw), 0.0), (np.sin(yaw), np.cos(yaw), 0.0), (0.0, 0.0, 1.0)
        camera = Camera(rotation=rotation)
        # The joints are known only to a tenth.
        return unframed(t, 1.1 * yaw * camera.focal_px((480, 640)), camera)

    assert not any(map(any, engaged(map(turned, np.arange(0, 3, 0.125)))))


def test_a_real_person_on_a_screen_is_never_engaged(data):
    def on_a_wall(frame):
        room = np.full((480, 640, 3), (170, 160, 140), np.uint8)
        room[50:, 300:340] = room[200:215] = 90  # Its stand, and a rail behind it.
        room[50:370, 110:530] = 25
        room[60:360, 120:520] = cv2.resize(frame.image, (400, 300), interpolation=cv2.INTER_AREA)
        return Frame(frame.t, room, frame.camera)

    seen = engaged(map(on_a_wall, itertools.islice(Video(data / "video" / "intel_asl_please.mkv"), 0, None, 4)))
    assert seen[-1] == [False] and not any(map(any, seen))


def test_someone_who_sits_in_one_place_is_no_screen():
    seen = engaged((unframed(t, 6 * np.sin(2 * t)) for t in np.arange(0, 6, 0.25)), screen_after_s=2)
    assert seen[6:] == [[True]] * 18


def test_a_poster_gives_up_its_track_for_good_despite_noise_and_changing_light():
    seen = counts((wall(t, exposure=1 - 0.01 * t) for t in np.arange(0, 12, 0.25)), poster_after_s=4)
    assert seen[1:15] == [1] * 14
    assert not any(seen[20:])


def test_swaying_by_three_millimetres_is_a_sign_of_life():
    assert all(counts((wall(t, 200 + 1.5 * np.sin(2 * t)) for t in np.arange(0, 10, 0.25)), poster_after_s=4)[1:])


def test_someone_taken_for_a_poster_is_seen_again_when_they_move():
    seen = counts((wall(t, 200 + 150 * (t > 4)) for t in np.arange(0, 5.5, 0.25)), poster_after_s=2)
    assert (seen[14], seen[-1]) == (0, 1)


def test_a_figure_that_moves_only_within_its_border_is_a_screen():
    seen = counts((wall(t, 200 + 10 * np.sin(2 * t)) for t in np.arange(0, 8, 0.25)), screen_after_s=4)
    assert seen[8] == 1
    assert not any(seen[20:])


def test_someone_who_walked_in_is_no_screen():
    path = (wall(t, min(-20 + 140 * t, 380) + 5 * np.sin(2 * t)) for t in np.arange(0, 9, 0.25))
    assert all(counts(path, screen_after_s=4)[4:])


@pytest.mark.parametrize("name", ["lp_d3.mp4", "xiph_akiyo.mp4"])
def test_real_people_who_sit_still_are_no_posters_even_at_a_fifth_of_the_wait(data, name):
    assert all(counts(itertools.islice(Video(data / "video" / name), 0, None, 8), poster_after_s=4)[1:])


def test_visitors_who_turn_up_in_one_place_one_after_another_are_no_screen():
    visits = [[wall(t, 200 + 5 * np.sin(2 * t)) for t in (15 * n, 15 * n + 0.25, 15 * n + 0.5)] for n in range(12)]
    frames = [frame for visit in visits for frame in (*visit, wall(visit[0].t + 2, 900), wall(visit[0].t + 9, 900))]
    assert counts(frames, screen_after_s=20)[2::5] == [1] * 12
