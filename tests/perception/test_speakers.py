import math
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from perception.people.settings import VisionSettings
from perception.percepts.people import Mouths
from perception.percepts.speech import Heard
from perception.sources.video import Video
from perception.speakers import Speakers
from perception.watcher import Watcher

VISITOR, OTHER = 1, 2
NO = Heard("No.", "microphone", began=10.0, ended=10.4)


def talking(*spans):
    def opening(t):
        began = next((began for began, ended in spans if began <= t < ended), t)
        return 0.02 + 0.1 * math.sin(math.pi * (t - began) * 3) ** 2

    return opening


def smiling(t):
    return 0.02 if t < 10.1 else 0.18


SILENT, THEN, ALL_ALONG = talking(), talking((10.0, 10.4)), talking((5.0, 11.0))
EARLIER, EARLIER_AND_THEN = talking((3.0, 4.0)), talking((3.0, 4.0), (10.0, 10.4))


def watched(mouths, hertz=15):
    speakers, jitter = Speakers(), np.random.default_rng(0)
    for t in np.arange(0.03, 10.8, 1 / hertz):
        speakers.note(Mouths(t, {id_: mouth(t) + jitter.uniform(-0.01, 0.01) for id_, mouth in mouths.items()}))
    return speakers


@pytest.mark.parametrize(
    ("mouths", "expected"),
    [
        ({VISITOR: THEN, OTHER: SILENT}, VISITOR),
        ({VISITOR: THEN, OTHER: ALL_ALONG}, VISITOR),
        ({VISITOR: THEN, OTHER: smiling}, VISITOR),
        ({VISITOR: SILENT, OTHER: THEN}, OTHER),
        ({VISITOR: EARLIER, OTHER: ALL_ALONG}, OTHER),
        ({VISITOR: EARLIER_AND_THEN, OTHER: THEN}, "unsure"),
        ({VISITOR: EARLIER}, "unsure"),
        ({VISITOR: smiling, OTHER: THEN}, "unsure"),
        ({OTHER: THEN}, "unsure"),
        ({OTHER: ALL_ALONG}, None),
        ({VISITOR: SILENT, OTHER: ALL_ALONG}, None),
        ({}, None),
    ],
)
def test_a_word_is_whoever_moved_their_mouth_for_it(mouths, expected):
    speakers = watched(mouths)
    speakers.attribute(Heard("Ana Ruiz", "microphone", began=3.0, ended=4.0), VISITOR)
    heard = speakers.attribute(NO, VISITOR)
    assert ("unsure" if heard.speaker_unsure else heard.person) == expected


def test_a_mouth_that_has_not_kept_time_with_its_voice_is_not_held_against_the_visitor():
    """As behind a mask, though it once happens to move with the words."""
    speakers = watched({VISITOR: EARLIER})
    for began in (1.0, 3.0, 6.0, 10.0):
        assert not speakers.attribute(
            Heard("Yes", "microphone", began=began, ended=began + 0.8), VISITOR
        ).speaker_unsure


def test_too_few_pictures_never_show_that_a_mouth_was_still():
    assert watched({VISITOR: SILENT}).lips(VISITOR, 10.0, 10.4) == "still"
    assert watched({VISITOR: SILENT}, hertz=2).lips(VISITOR, 10.0, 10.4) == "unknown"


def test_with_nobody_being_served_it_is_the_one_who_began_to_speak_and_typed_words_are_left_alone():
    speakers = watched({VISITOR: ALL_ALONG, OTHER: THEN})
    assert speakers.attribute(NO, None).person == OTHER
    assert speakers.attribute(Heard("No", "kiosk"), VISITOR) == Heard("No", "kiosk")


@pytest.mark.parametrize(("clip", "usual"), [("xiph_akiyo.mp4", "moving"), ("intel_asl_please.mkv", "still")])
def test_a_real_newsreader_is_talking_and_a_real_signer_is_not(clip, usual):
    path = Path(os.environ.get("USHER_DATA", "data"), "video", clip)
    if not path.exists():
        pytest.skip("needs the videos in USHER_DATA")
    watcher, speakers = Watcher(VisionSettings()), Speakers()
    for number, frame in zip(range(72), Video(path, VisionSettings().camera), strict=False):
        for percept in watcher.see(frame) if number % 2 else ():
            if isinstance(percept, Mouths):
                speakers.note(percept)
    assert Counter(speakers.lips(1, began, began + 0.6) for began in (0.4, 0.9, 1.4)) == {usual: 3}
