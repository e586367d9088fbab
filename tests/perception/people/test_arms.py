"""Hands and wrists on a real signer, with the pose model's mistakes put in on purpose."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from perception.people.arms import Arms
from perception.people.body import ELBOWS, SHOULDERS, WRISTS, body_crop, read_body
from perception.people.detectors import detect_people
from perception.people.finder import PeopleFinder
from perception.people.networks import Crop
from perception.people.settings import VisionSettings
from perception.sources.video import Video

STILL = np.zeros(2)


@pytest.fixture(scope="module")
def frames(data):
    """His right fist is up beside his shoulder, and nods."""
    return list(itertools.islice(Video(data / "video" / "intel_asl_yes.mkv"), 24, 40))


@pytest.fixture(scope="module")
def body(frames):
    image = frames[0].image
    rough = read_body(image, detect_people(image, Crop.upright(np.array([320.0, 240.0]), 640))[0].crop)
    return read_body(image, body_crop(*rough.frame_points))


@pytest.fixture(scope="module")
def armless(body):
    """As a dark sleeve leaves it: the right forearm is guessed to hang down, out of the picture."""
    pixels, sharpness = body.pixels.copy(), body.sharpness.copy()
    pixels[[16, 18, 20, 22]] = pixels[SHOULDERS[1], 0], 560
    sharpness[[ELBOWS[1], WRISTS[1]]] = 0.2
    return replace(body, pixels=pixels, sharpness=sharpness)


def test_a_hand_whose_forearm_is_lost_is_found_by_its_palm_and_gives_the_wrist(frames, body, armless):
    arms = Arms()
    arms.seek(frames[0], armless, STILL, [])
    seen = arms.corrected(armless.pixels, armless)
    assert np.linalg.norm(seen[WRISTS[1]] - body.pixels[WRISTS[1]]) < 0.06 * body.px_per_m
    assert np.isnan(seen[ELBOWS[1]]).all()


def test_a_hand_on_someone_elses_wrist_is_left_to_them(frames, body, armless):
    arms = Arms()
    arms.seek(frames[0], armless, STILL, [body.pixels[WRISTS[1]]])
    assert arms.hands[1].pixels is None


def test_two_readings_that_share_only_the_shoulders_are_one_person_and_a_neighbour_is_not(body):
    def moved(metres, but=()):
        pixels = body.pixels + np.array([metres * body.px_per_m, 0])
        pixels[list(but)] = body.pixels[list(but)[::-1]]
        return replace(body, pixels=pixels)

    assert body.is_same(moved(0.45, but=SHOULDERS))
    assert not body.is_same(moved(0.45))


def test_a_new_track_has_its_hand_and_its_distance_from_the_first_frame(frames):
    finder = PeopleFinder(VisionSettings())
    seen = [finder.find(frame)[0] for frame in frames]
    assert seen[0].joints[0] == pytest.approx(seen[-1].joints[0], abs=0.06)
    for sighting in seen:
        hand = sighting.hand_joints[1]
        assert hand[0] == pytest.approx(sighting.joints[9], abs=0.03)
        assert 0.04 < np.linalg.norm(hand[9] - hand[0]) < 0.14, "from the wrist to the middle knuckle"
