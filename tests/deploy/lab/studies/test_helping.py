from behaviours.helping.expecting import GRAPH
from deploy.lab.studies.helping import symbolic
from deploy.lab.studies.helping.trials import CAR, MARKER, ClosedLoopDesk, HelpingTrial


def test_experience_brings_more_help_and_only_ours_hands_things_over():
    (few, _), (ours, papers) = symbolic.run(7, 1, 20), symbolic.run(7, 6, 20)
    assert few.helped < ours.helped / 2
    assert papers.helped / papers.trials == 5 / 7 < 0.9 < ours.helped / ours.trials


def test_from_pixels_icub_keeps_the_actions_that_work_and_finishes_them_for_others():
    room = ClosedLoopDesk("usher", (CAR, MARKER), pixels=True, learned={})
    room.practise(1)
    links = {(node.step.primitive, *node.following) for node in room[GRAPH].nodes.values() if node.following}
    assert links == {("reach from the side", "move\ncar"), ("reach straight", "hide\nmarker")}
    trials = [
        (trial.goal.name, trial.run(to_the_end=True)) for n in (0, 1) for trial in [HelpingTrial(room, f"px {n}", 1)]
    ]
    assert [(name, result.succeeded) for name, result in trials] == [("car", True), ("marker", True)]
