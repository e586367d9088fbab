import itertools
import subprocess
import sys

import numpy as np
import pytest

from perception.people.finder import PeopleFinder
from perception.people.settings import VisionSettings
from perception.percepts.people import Engagement
from perception.sources.video import Video
from perception.watcher import Watcher


def watch(path, *frames):
    finder = PeopleFinder(VisionSettings())
    return [finder.find(frame) for frame in itertools.islice(Video(path), *frames)]


@pytest.mark.parametrize(
    ("name", "people"),
    [
        ("ut/37_7_4.avi", 2),
        ("intel_head-pose-face-detection-female-and-male.gif", 2),
        ("kth_person01_boxing_d2_uncomp.mp4", 1),
        ("ntu_sample.avi", 2),
    ],
)
def test_everyone_keeps_one_skeleton_and_one_id(data, name, people):
    seen = watch(data / "video" / name, 40)
    assert np.mean([len(frame) == people for frame in seen]) >= 0.95
    assert len({sighting.id for frame in seen for sighting in frame}) == people


def test_three_people_shoulder_to_shoulder_are_told_apart(data):
    seen = watch(data / "video" / "intel_face-demographics-walking-and-pause.gif", 10, 30)
    assert all({sighting.id for sighting in frame} == {1, 2, 3} for frame in seen[2:])


def test_a_lone_hand_is_nobody(data):
    assert not any(watch(data / "video" / "dex_hand.mp4", 0, None, 4))


def test_a_flat_hand_is_open_and_a_fist_is_closed(data):
    flat, fist = (watch(data / "video" / f"intel_asl_{sign}.mkv", 30, 42)[-1][0] for sign in ("please", "yes"))
    assert flat.hand_openness[1] > 0.7
    assert fist.hand_openness[1] < 0.35
    assert (flat.hands[1].shape, flat.face.shape) == ((21, 2), (468, 3))


def test_the_signer_is_engaged_within_0_6_s_and_stays_so(data):
    watcher = Watcher(VisionSettings())
    people = [watcher.see(frame)[0] for frame in Video(data / "video" / "intel_asl_book.mkv")]
    assert {(p.id, p.engagement) for frame in people if frame.t >= 0.6 for p in frame.people} == {
        (1, Engagement.ENGAGED)
    }


def test_skeletons_need_no_models_and_pixels_need_no_mediapipe_package():
    script = """
import sys
from perception.people.settings import VisionSettings
from perception.watcher import Watcher
watcher = Watcher(VisionSettings())
watcher.observe(0.0, [])
assert not {"cv2", "ai_edge_litert"} & set(sys.modules)
watcher.warm_up()
assert not {"mediapipe", "torch"} & set(sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
