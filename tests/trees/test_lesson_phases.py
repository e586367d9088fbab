from typing import get_args

import pytest

from behaviours.imitation.lesson import DEMONSTRATION, LESSON, BlockMoved, Cue, LessonCue, Phase
from tests.rig import Rig

LEADS_TO = {
    (Phase.RESTING, "no"): Phase.OVER,
    (Phase.RESTING, "done"): Phase.OVER,
    (Phase.RESTING, "yes"): Phase.WATCHING,
    (Phase.WATCHING, "done"): Phase.READING,
    (Phase.MIXING, "done"): Phase.CHOOSING,
    (Phase.MIXING, "yes"): Phase.CHOOSING,
}


@pytest.mark.parametrize("phase", [Phase.WATCHING, Phase.MIXING, Phase.RESTING])
def test_each_cue_leads_to_its_phase_or_is_dropped(phase):
    rig = Rig()
    for cue in get_args(Cue)[2:]:
        rig.tick(LessonCue("teach at the desk"))
        rig.engine.desk.board.amend(LESSON, phase=phase)
        rig.tick(LessonCue(cue))
        lesson = rig.engine.desk.board[LESSON]
        expected = {"end": Phase.OVER, "watch": Phase.WATCHING}.get(cue) or LEADS_TO.get((phase, cue), phase)
        assert (lesson.phase, lesson.pending) == (expected, ())


@pytest.mark.parametrize(("move_first", "boards"), [(True, 2), (False, 1)])
def test_a_move_and_a_cue_in_one_tick_count_in_their_order(move_first, boards):
    rig = Rig()
    rig.tick(LessonCue("play on screen"))
    board = rig.engine.desk.board
    layout = board[LESSON].layout
    inputs = BlockMoved(layout.blocks[0], min(set(layout.grid.cells) - set(layout.cells))), LessonCue("done")
    rig.tick(*(inputs if move_first else reversed(inputs)))
    assert LESSON.load(LESSON.dump(board[LESSON])) == board[LESSON]
    rig.tick()
    assert (board[LESSON].phase, len(board[DEMONSTRATION].layouts)) == (Phase.READING, boards)
