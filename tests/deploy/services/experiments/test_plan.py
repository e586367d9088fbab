from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from deploy.scenarios.experiments import example_names, find_experiment
from deploy.services.experiments.conditions import block_size, order_of, treatments
from deploy.services.experiments.plan import Plan, read_plan
from deploy.site.folder import open_site
from perception.errors import InputError
from tests.experiments import STUDY


def plan_of(size, **fields):
    conditions, consent = [{"name": f"c{n}"} for n in range(size)], {"title": "a", "text": "b"}
    given = {"title": "t", "design": "within", "participants": 1, "consent": consent, "condition": conditions}
    return Plan.model_validate(given | fields)


@pytest.mark.parametrize("order", ["latin square", "all orders"])
@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_a_block_has_each_condition_equally_often_in_each_place_and_after_each_other(size, order):
    plan = plan_of(size, order=order, repeats=2, seed=size)
    block = block_size(plan)
    for round_ in (slice(size), slice(size, None)):
        orders = [order_of(plan, slot)[round_] for slot in range(block, 2 * block)]
        places = Counter(place for one in orders for place in enumerate(one))
        neighbours = Counter(pair for one in orders for pair in pairwise(one))
        assert (len(places), set(places.values())) == (size**2, {block // size})
        assert (len(neighbours), set(neighbours.values())) == (size * (size - 1), {block // size})


def test_groups_are_equal_after_each_block_in_an_order_that_the_seed_decides():
    groups = [[order_of(plan_of(3, design="between", seed=seed), slot) for slot in range(12)] for seed in (0, 0, 1)]
    assert groups[0] == groups[1] != groups[2]
    assert all(sorted(groups[0][start : start + 3]) == [("c0",), ("c1",), ("c2",)] for start in range(0, 12, 3))


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ('design = "within"', 'design = "mixed"', "choose 'within' or 'between'"),
        ('ends = "by button"', 'end = "by button"', 'did you mean "ends"'),
        ("greet_within_m = 1.0", "greet_in_m = 1.0", 'did you mean "greet_within_m"'),
        ('"Perlin noise" }', '"perlin" }', "'Perlin noise'"),
        ('"motion.method" = "Perlin noise"', '"motion.model" = "lost.safetensors"', "does not exist"),
        ("settings.reception.greet_within_m = 1.0", "settings.kiosk.port = 9000", "cannot differ"),
        ('name = "far"', 'name = "near"', "again"),
        ('name = "far"', 'name = "=far"', "beginning with a letter"),
        ('name = "cold"', 'name = "warm"', 'second column called "rating_warm"'),
        ('kind = "number", least', 'kind = "text", least', 'only for a question whose kind is "number"'),
        ('"Back", "Often"', '"Never", "Often"', "each once"),
        ("reverse = true", "points = 7", "different numbers of points"),
        ('decision = "greet"', 'decision = "great"', 'did you mean "greet"'),
        ('decision = "greet"', 'take = "last"\ndecision = "greet"', "'count' or 'first'"),
        ('de = "Eine', 'xx = "Eine', "no phrases"),
        ('settings.languages = ["en", "de"]', 'analysis.outcomes = ["rating_likeing"]', '"rating_liking"'),
    ],
)
def test_a_mistake_gets_its_line_and_the_choices(tmp_path, right, wrong, told):
    (path := tmp_path / "study.toml").write_text(STUDY.replace(right, wrong))
    with pytest.raises(InputError) as refusal:
        treatments(read_plan(path), path, open_site(None))
    assert f"line {STUDY[: STUDY.index(right)].count(chr(10)) + 1}: " in str(refusal.value)
    assert told in str(refusal.value)


def test_the_manuals_file_is_valid(tmp_path):
    page = (Path(__file__).parents[4] / "docs/experiments.md").read_text()
    (path := tmp_path / "study.toml").write_text(page.split("```toml")[1].split("```")[0])
    assert treatments(read_plan(path), path, open_site(None))["lively"].site.settings.motion.size == 1


def test_the_examples_are_the_papers_two_experiments():
    paths = [find_experiment(name) for name in example_names()]
    first, second = (treatments(read_plan(path), path, open_site(None)) for path in paths)
    assert [one.method for one in first.values()] == ["minimising free energy", "random roadmap", "Perlin noise"]
    assert Counter(order_of(read_plan(paths[0]), 0)) == dict.fromkeys(first, 5)
    assert [one.method for one in second.values()] == ["minimising free energy", "replayed"]
    assert second["replayed"].site.settings.motion.method == "minimising free energy"
