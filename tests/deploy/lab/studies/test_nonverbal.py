import numpy as np
import pytest

from deploy.lab.studies import Study, nonverbal
from deploy.lab.studies.nonverbal.people import ASK, People, Population, endings
from deploy.lab.studies.nonverbal.trials import LEARNERS, OfferTrial, choices_of
from knowledge.nonverbal.offer import GIVE, GLANCES, TAKE, policies


def test_knowing_the_people_earns_what_the_solver_says():
    sites = [Population(People(visitors="plain"), site, np.random.default_rng([99, site])) for site in range(8)]
    solved = policies(np.array([people.table for people in sites])).value
    assert np.mean([people.best_value() for people in sites]) == pytest.approx(solved.mean(), rel=0.02)


@pytest.mark.parametrize("learner", ["ours", "paper_model"])
def test_the_study_chooses_as_the_desk_would(learner):
    trial = OfferTrial(People(glances=3), 99, 0)
    mind, seen = trial.teach(LEARNERS[learner](), 5).mind, trial.people.trial[:60]

    def alone(places):
        for step in 1, 2, 3:
            glances = [GLANCES[place] for place in places[:step]]
            belief, (low, high) = mind.belief(glances), mind.thresholds(glances, time_is_up=step == 3)
            if not low < belief < high:
                return step, GIVE if belief >= high else TAKE
        return 3, ASK

    assert list(zip(*endings(choices_of(mind, seen)), strict=True)) == list(map(alone, seen))


def test_the_study_gives_its_figures_beside_the_papers_and_draws_them(tmp_path):
    *figures, table = nonverbal.figures(Study(plots=tmp_path, quick=True))
    figures = {figure.name: figure for figure in figures}
    assert figures["value"].ours == pytest.approx(10000 / 13)
    assert figures["reward_share_200"].ours > 0.88
    assert figures["reward_share"].beside.keys() >= {"low", "high", "paper_model", "paper_model_oracle", "ours_told"}
    assert figures["understood"].ours > figures["understood"].beside["paper_model"]
    assert [row.label for row in table.rows] == ["visitors=divided"]
    assert len(list(tmp_path.glob("nonverbal-*.png"))) == 4
