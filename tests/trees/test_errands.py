import pytest

from behaviours.commands.office import AnnounceParcel, CheckOut, LeaverFound, LookedUp
from behaviours.perceiving.robot import StaffStop
from knowledge.receiving.directory import Claim, Match
from perception.percepts.speech import Heard
from tests.rig import Rig, person


@pytest.mark.parametrize("interruption", [Heard("What are your hours?", "scripted"), StaffStop()])
@pytest.mark.parametrize(
    ("words", "command", "thanks"),
    [
        ("I'm Ana Ruiz, signing out", CheckOut, "you're signed out"),
        ("I have a delivery for Tom Bell", AnnounceParcel, "leave it at the desk"),
    ],
)
def test_an_errand_is_run_once_though_its_thanks_are_interrupted(words, command, thanks, interruption):
    rig = Rig()
    rig.run(1.5, person())
    rig.tick(Heard(words, "scripted"))
    if command is CheckOut:
        rig.tick()
        rig.tick(LeaverFound(Claim("Ana Ruiz"), Match("Ana Ruiz", "Tom Bell", "tom"), 1))
    else:
        rig.tick()
        rig.tick(LookedUp(Claim(host="Tom Bell"), Match("", "Tom Bell", "tom")))
    rig.tick(Heard("yes", "scripted"))
    rig.run(1.3, person())
    rig.tick(interruption)
    rig.run(3, person())
    assert sum(thanks in said for moment in rig.moments for said in moment.said) == 2
    assert len(rig.sent(command)) == 1
