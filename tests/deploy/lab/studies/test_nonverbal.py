import json

import numpy as np
import pytest

from deploy.lab.studies.nonverbal.people import Population
from deploy.lab.studies.nonverbal.trials import choices_of, knowing
from knowledge.nonverbal.offer import policies


def test_knowing_the_truth_earns_what_the_solver_says():
    sites = [Population(np.random.default_rng([99, site])) for site in range(8)]
    earned = [people.value(choices_of(knowing(people), people.trial)) for people in sites]
    assert np.mean(earned) == pytest.approx(policies(np.array([p.table for p in sites])).value.mean(), rel=0.015)


def test_the_study_gives_its_figures_beside_the_papers_and_draws_them(usher, tmp_path):
    run = usher("study", "nonverbal", "--quick", "--json", "--plot", tmp_path)
    figures = {line["name"]: line for line in map(json.loads, run.stdout.splitlines())}
    assert figures["value"]["ours"] == pytest.approx(10000 / 13)
    assert figures["reward_share"]["ours"] > max(0.85, figures["reward_share"]["paper_model"])
    assert figures["corrections"]["ours"] < figures["corrections"]["paper_model"]
    assert figures["understood"]["ours"] > 0.9 > figures["understood"]["paper_model"]
    assert len(list(tmp_path.glob("nonverbal-*.png"))) == 4
