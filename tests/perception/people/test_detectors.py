import numpy as np

from perception.people.detectors import DESERTED_AFTER_S, Search
from perception.percepts.frames import Camera, Frame


def test_a_deserted_lobby_is_seldom_searched_until_the_moment_that_something_moves():
    search, empty = Search(), np.full((120, 160, 3), 128, np.uint8)
    searched = [t for t in np.arange(0, 30, 0.1) if search.candidates(Frame(t, empty, Camera()), []) is not None]
    assert search.deserted
    assert sum(t < DESERTED_AFTER_S for t in searched) >= 10
    assert 3 <= sum(t > DESERTED_AFTER_S + 1 for t in searched) <= 5
    entered = empty.copy()
    entered[40:, :12] = 0
    assert search.candidates(Frame(30.2, entered, Camera()), []) is not None
    assert not search.deserted
