import pytest

from behaviours.helping.expecting import GRAPH
from deploy.lab.studies.helping import desks, symbolic, timing
from deploy.lab.studies.helping.people import People
from deploy.lab.studies.helping.trials import CAR, MARKER, ClosedLoopDesk, HelpingTrial
from deploy.robots.sim.lobby import Lobby
from knowledge.helping.models import MODELS


def test_experience_brings_more_help_and_only_ours_hands_things_over():
    (few, _), (ours, papers) = symbolic.run(7, 1, 20, People()), symbolic.run(7, 6, 20, People())
    assert few.helped < ours.helped / 2
    assert papers.helped / papers.trials == 5 / 7 < 0.9 < ours.helped / ours.trials


@pytest.mark.parametrize(
    "people", [People(tremor_mm=8), People(tremor_mm=8, speed_m_s=0.1), People(tremor_mm=6, pause_s=1.5)]
)
def test_tremor_hides_nobody_who_is_stuck_and_slowness_or_a_pause_brings_no_help(people):
    site = timing.Site(MODELS["usher"])
    outcomes = [site.meet(timing.Visitor(f"test {n}", people)) for n in range(80)]
    delays = sorted(one.offered_s or 99 for one in outcomes if one.stuck)
    assert delays[-1] < timing.GIVEN_UP_S and delays[len(delays) // 2] < 4
    assert sum(one.offered_s is not None for one in outcomes if not one.stuck) <= 2


@pytest.mark.parametrize(
    ("name", "tremor_mm"),
    [("s 728", 2), ("s 2719", 8), ("t 441", 8)],
    ids=["wavers between ways of reaching", "one shaky sighting", "draws back out of range"],
)
def test_someone_who_is_stuck_and_unsteady_is_not_missed(name, tremor_mm):
    outcome = timing.Site(MODELS["usher"]).meet(timing.Visitor(name, People(tremor_mm=tremor_mm), stuck_share=1))
    assert outcome.stuck and outcome.offered_s is not None


def test_someone_who_strains_until_they_cover_the_marker_is_not_counted_as_stuck():
    visitor = timing.Visitor("s 500", People(tremor_mm=2), stuck_share=1)
    assert visitor.person.stuck and not visitor.stuck


def test_the_papers_model_is_tuned_to_wait_longer_for_slower_people():
    quick, slow = (timing.tuned_usual_s(People(speed_m_s=speed), 20) for speed in (0.5, 0.1))
    assert quick + 1 < slow


def test_on_wood_bare_hands_sleeves_and_gloves_are_hands_and_a_white_cup_is_an_obstacle():
    lobby = Lobby("icub", desks.WOODS["oak"])
    for light, arm in (("day", "tan"), ("dim", "sleeve"), ("warm", "blue glove"), ("dim", "black glove")):
        found = desks.reach(lobby, desks.LIGHTS[light], desks.ARMS[arm])
        assert found.hand_found > 0.8 and found.things_right and found.obstacle_found and not found.false_hand, arm
    lobby.close()


def test_from_pixels_of_wood_icub_keeps_the_actions_that_work_and_finishes_them_for_others():
    room = ClosedLoopDesk("usher", (CAR, MARKER), pixels=True, learned={}, wood=desks.WOODS["oak"])
    room.practise(1)
    links = {(node.step.primitive, *node.following) for node in room[GRAPH].nodes.values() if node.following}
    assert links == {("reach from the side", "move\ncar"), ("reach straight", "hide\nmarker")}
    trials = [(trial.goal.name, trial.run()) for n in (0, 1) for trial in [HelpingTrial(room, f"px {n}", People())]]
    assert [(name, result.succeeded) for name, result in trials] == [("car", True), ("marker", True)]
