import pickle

from tests.rig import Rig, person
from trees.recording.timeline import Sharing


def test_shared_moments_equal_their_copies_and_hold_few_facts_of_their_own():
    rig = Rig()
    rig.run(15, person())
    copies = [pickle.loads(pickle.dumps(moment)) for moment in rig.moments if moment.notable]
    shared = list(map(Sharing(), copies))
    assert [(one, one.after) for one in shared] == [(one, one.after) for one in copies]

    def held(moments):
        return len({id(check.facts) for moment in moments for check in moment.checks})

    assert held(shared) < held(copies) / 2
