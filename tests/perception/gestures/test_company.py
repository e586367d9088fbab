import math

import pytest

from knowledge.explanations.answers import Voice
from knowledge.explanations.movements import account
from knowledge.explanations.vocabulary import vocabulary
from knowledge.gestures import ontology
from perception.percepts.frames import Camera
from tests.performances import perform, reports

ACROSS = math.pi / 2


def watched(act, place, heading, other=None, camera=Camera()):  # noqa: B008
    """The last report on someone who performs, perhaps with another standing by."""
    frames = perform(act, fps=15, start=0.5, seconds=3, place=place, heading=heading)
    if other:
        theirs = perform(None, fps=15, seconds=3, person=2, place=other, heading=heading + math.pi)
        frames = [(t, one + two) for (t, one), (_, two) in zip(frames, theirs, strict=True)]
    return ontology.best(gesture for gesture in reports(frames, camera=camera) if gesture.person == 1)


@pytest.mark.parametrize("act", ["punch", "slap", "kick"])
@pytest.mark.parametrize(
    ("place", "heading", "other", "alarm"),
    [
        pytest.param((1.4, 0.2), math.pi, None, True, id="at the desk"),
        pytest.param((4, -0.5), ACROSS, (4, 0.45), True, id="at someone"),
        pytest.param((4, -0.5), ACROSS, (4.5, 0.45), True, id="at someone whose distance is misjudged"),
        pytest.param((2.5, 1.0), ACROSS, None, True, id="out of the picture"),
        pytest.param((4, -0.5), ACROSS, None, False, id="alone in the lobby"),
        pytest.param((4, 0), math.pi, None, False, id="towards the desk from afar"),
        pytest.param((4, -0.5), ACROSS, (4, -1.4), False, id="with someone behind"),
    ],
)
def test_a_blow_needs_a_target_wherever_one_could_be_seen(act, place, heading, other, alarm):
    blow = watched(act, place, heading, other)
    assert ontology.definitions()[blow.label].aggressive
    assert ontology.is_raised(blow) == alarm


def test_s2_says_that_a_blow_had_no_target_or_that_a_recording_could_not_show_one():
    voice = Voice(vocabulary(), ontology.definitions())
    alone, recorded = watched("punch", (4, 0), ACROSS), watched("punch", (4, 0), ACROSS, camera=None)
    assert "nobody and nothing within reach, so I held back the alarm" in account(voice, alone, alarmed=False)
    assert ontology.is_raised(recorded)
    assert "whether it had a target, so I judged the movement alone" in account(voice, recorded, alarmed=True)


@pytest.mark.parametrize(
    ("heading", "other", "camera", "addressee"),
    [
        (math.pi, None, Camera(), "the desk"),
        (math.pi, (1.5, 0.7), Camera(), "the desk"),
        (ACROSS, (1.5, 1.0), Camera(), "someone else"),
        (0.3, None, Camera(), "nobody"),
        (math.pi, None, None, None),
    ],
)
def test_a_wave_is_addressed_to_whoever_is_faced(heading, other, camera, addressee):
    assert watched("wave", (1.5, 0), heading, other, camera).qualities["addressee"] == addressee
