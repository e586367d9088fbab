import pytest

from deploy.robots.sim.puppet import Puppet
from perception.gestures.reader import GestureReader

LABELS = {
    "wave": "waving",
    "bow": "bowing",
    "clap": "clapping",
    "handshake": "handshaking",
    "punch": "punching",
    "slap": "slapping",
    "kick": "frontkicking",
    "point": None,
    "nod": None,
}


@pytest.mark.parametrize(("act", "label"), LABELS.items())
def test_the_gesture_reader_takes_each_act_for_what_it_is(act, label):
    puppet, reader = Puppet(1, (1.1, 0)), GestureReader()
    puppet.perform(1.5, act)
    seen = [gesture for i in range(140) for gesture in reader.update(i / 20, [puppet.mannequin(i / 20).sighting()])]
    assert {gesture.label for gesture in [*seen, *reader.finish()] if gesture.finished} == {label} - {None}
