import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from perception.cues.reader import CueReader
from perception.cues.tone import RATE, ToneReader, pitches
from perception.people.settings import VisionSettings
from perception.percepts.frames import Landmarked
from perception.percepts.people import JOINTS, Cues, Engagement, People, Person, Sighting
from perception.sources.video import Video
from perception.watcher import Watcher


def mesh(width=0.55, curve=0.0, brows=0.23, eyes=0.1, down=0.0, aside=0.0, px=45):
    points = np.zeros((468, 3))
    points[[33, 263], 0], points[[61, 291], 0] = (-0.5, 0.5), (-width / 2, width / 2)
    points[[10, 152, 61, 291], 1] = -0.6, 1.2, 0.75 - curve, 0.75 - curve
    points[[0, 13, 14, 17], 1], points[[55, 65, 107, 285, 295, 336], 1], points[[145, 374], 1] = 0.75, -brows, eyes
    return Rotation.from_euler("xy", [down, aside]).apply(points) * px + 200


def read(seconds, face=lambda t: mesh(), hand=lambda t: 0.0, fps=30, level=Engagement.ENGAGED):
    reader, rng, names = CueReader(), np.random.default_rng(0), []
    for t in np.arange(0, seconds, 1 / fps):
        joints = {"left_shoulder": (1.2, -0.2, 1.4), "left_wrist": (1.0, -0.1, 1.0 + hand(t) + rng.normal(0, 0.003))}
        person = Person(1, (1.2, 0.0, 1.6), 1.2, 0.0, level, tuple(map(joints.get, JOINTS)))
        points = None if face(t) is None else face(t) + rng.normal(0, 0.1, (468, 3))
        sighting = Landmarked(1, np.zeros((13, 3)), body=np.zeros((33, 2)), hands=(None, None), face=points)
        names += [name for cues in reader.update(People(t, (person,)), [sighting]) for name in cues.names]
    return names


def during(start, end, shown, otherwise):
    return lambda t: shown if start <= t < end else otherwise


def wobble(size, hertz, start=2.0, end=3.5):
    return lambda t: size * math.sin(math.tau * hertz * (t - start)) * (start <= t < end)


SMILING = mesh(width=0.7, curve=0.05)


@pytest.mark.parametrize("fps", [8, 30])
@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ({}, []),
        ({"face": during(2, 3, SMILING, mesh())}, ["smile"]),
        ({"face": during(2, 3, mesh(curve=-0.03), mesh())}, ["frown"]),
        ({"face": during(2, 3, mesh(brows=0.19, eyes=0.07), mesh())}, ["frown"]),
        ({"face": lambda t: mesh(down=abs(wobble(0.25, 1)(t)))}, ["nod"]),
        ({"face": lambda t: mesh(aside=wobble(0.2, 1.5)(t))}, ["head shake"]),
        ({"face": during(2, 4, mesh(aside=0.7), mesh())}, ["look away"]),
        ({"face": during(2, 4, mesh(down=0.4), mesh())}, []),
        ({"face": during(2, 4, mesh(px=51), mesh())}, ["lean in"]),
        ({"face": during(2, 4, mesh(px=40), mesh())}, ["lean away"]),
        ({"hand": wobble(0.03, 2, 2, 4)}, ["fidget"]),
        ({"hand": wobble(0.2, 2, 2, 4)}, []),
    ],
)
def test_each_cue_is_one_observation_at_any_frame_rate(shown, expected, fps):
    assert read(5, **shown, fps=fps) == expected


@pytest.mark.parametrize(
    "usually",
    [
        {"face": lambda t: mesh(width=0.7, curve=0.025)},
        {"face": lambda t: mesh(curve=-0.03, brows=0.18)},
        {"face": lambda t: mesh(aside=0.5)},
        {"face": during(0, 2, SMILING, mesh(curve=-0.02))},
    ],
)
def test_how_someone_looks_at_rest_is_no_cue(usually):
    assert read(5, **usually) == []


def test_a_smile_counts_once_through_a_gap_and_twice_after_a_rest():
    assert read(6, lambda t: mesh() if t < 2 else None if 3 < t < 4 else SMILING) == ["smile"]
    assert read(6, lambda t: SMILING if 2 < t < 3 or t > 4 else mesh()) == ["smile", "smile"]


def test_a_face_that_is_unseen_too_small_or_passing_by_is_no_observation():
    assert read(4, during(0, 2, mesh(), None)) == []
    assert read(4, during(0, 2, mesh(px=15), mesh(width=0.7, curve=0.05, px=15))) == []
    assert read(4, during(0, 2, mesh(), SMILING), level=Engagement.PASSING) == []


@pytest.mark.parametrize("on", [False, True])
def test_nobody_is_read_until_the_site_turns_it_on(on):
    watcher = Watcher(VisionSettings(read_faces=True) if on else VisionSettings())
    joints = np.full((13, 3), np.nan)
    joints[0] = 1.2, 0.0, 1.6
    percepts = [p for frame in range(20) for p in watcher.observe(frame / 10, [Sighting(1, joints, head_yaw=math.pi)])]
    assert (Cues((), "camera", 1) in percepts) == on


@pytest.mark.parametrize(
    ("clip", "expected"),
    [
        ("lp_d0.mp4", ["smile"]),
        ("lp_d19.mp4", ["smile", "frown", "smile", "smile"]),
        ("lp_d3.mp4", ["frown", "frown"]),
    ],
)
def test_real_faces(data, clip, expected):
    watcher = Watcher(VisionSettings(read_faces=True))
    percepts = [percept for frame in Video(data / "video" / clip) for percept in watcher.see(frame)]
    assert [name for cues in percepts if isinstance(cues, Cues) for name in cues.names] == expected


def voice(hertz, semitones, seconds=1.0):
    t = np.arange(round(seconds * RATE)) / RATE
    phase = np.cumsum(hertz * 2 ** (semitones * np.sin(math.tau * 1.5 * t) / 12)) * math.tau / RATE
    noise = np.random.default_rng(0).normal(0, 300, len(t))
    return (sum(4000 / n * np.sin(n * phase) for n in range(1, 8)) + noise).astype(np.int16)


@pytest.mark.parametrize("hertz", [95, 130, 220])
def test_tone_is_judged_against_the_same_voice(hertz):
    assert np.median(pitches(voice(hertz, 0))) == pytest.approx(12 * math.log2(hertz / 100), abs=0.3)
    for sound, expected in (
        (voice(1.3 * hertz, 4), ["happy tone"]),
        (voice(hertz, 0.3), ["flat tone"]),
        (voice(hertz, 2), []),
    ):
        reader = ToneReader()
        assert reader.hear(voice(hertz, 2)) == []
        assert [name for cues in reader.hear(sound) for name in cues.names] == expected


def test_noise_has_no_tone():
    reader = ToneReader()
    reader.hear(voice(110, 2))
    for sound in np.random.default_rng(0).normal(0, 2000, RATE), np.zeros(RATE), np.zeros(10):
        assert reader.hear(sound.astype(np.int16)) == []
