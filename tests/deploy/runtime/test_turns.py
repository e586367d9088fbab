import pytest

from deploy.runtime.turns import PAUSE_S, Turns
from perception.percepts.base import Input
from perception.percepts.people import Mouths
from perception.percepts.speech import Heard, Meaning, VisitorPaused, VisitorSpeaking, VoiceBegan
from tests.perception.test_speakers import OTHER, SILENT, VISITOR, talking

SPEAKING = talking((1.0, 3.0))


def sifted(mouths, events):
    """What reaches the inbox, by tick."""
    turns, passed = Turns(), []
    for tick in range(140):
        t = tick / 20
        seen = Mouths(t, {id_: mouth(t) for id_, mouth in mouths.items()})
        inputs = turns.sift([seen, *events.get(t, ())], VISITOR)
        passed += [(t, one) for one in (*inputs, *turns.follow(t, inputs, VISITOR))]
    return passed


def test_the_visitor_has_the_turn_from_their_first_word_until_they_are_understood():
    meaning = Meaning(Heard("No, Bell", "microphone"))
    passed = sifted({VISITOR: SPEAKING}, {1.3: [VoiceBegan(1.0)], 3.5: [meaning]})
    assert [one for one in passed if one[1] != VisitorPaused()] == [
        (1.3, VisitorSpeaking()),
        (3.5, meaning),
        (3.5, VisitorSpeaking(False)),
    ]


def test_a_turn_whose_words_never_come_ends_when_the_mouth_has_stopped():
    *_, (t, last) = sifted({VISITOR: SPEAKING}, {1.3: [VoiceBegan(1.0)]})
    assert last == VisitorSpeaking(False)
    assert 3.5 < t < 3.3 + PAUSE_S


def test_each_pause_within_a_turn_is_noticed_once_and_before_they_go_on():
    first, second = talking((1.0, 2.5)), talking((3.2, 4.6))
    passed = sifted({VISITOR: lambda t: first(t) if t < 3 else second(t)}, {1.3: [VoiceBegan(1.0)]})
    within, after = (t for t, one in passed if one == VisitorPaused())
    assert 2.5 < within < 3.2
    assert 4.6 < after < 5.3


@pytest.mark.parametrize(
    ("mouths", "events"), [({VISITOR: SILENT, OTHER: SPEAKING}, {1.3: [VoiceBegan(1.0)]}), ({VISITOR: SPEAKING}, {})]
)
def test_neither_a_bystander_nor_chewing_takes_the_turn_and_no_measurement_reaches_the_inbox(mouths, events):
    assert sifted(mouths, events) == []
    assert not {"Mouths", "VoiceBegan", "Unrecorded"} & Input.kinds.keys()
