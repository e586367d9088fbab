import json

import numpy as np
import pytest

from knowledge.nonverbal.offer import GIVE, SMILE_OR_FROWN, TAKE, WATCH, offer_model, policies
from knowledge.nonverbal.pomdp import Pomdp, read_pomdp
from knowledge.nonverbal.solver import solve
from perception.errors import InputError

KNOWN = {
    "tiger-lee-breazeal": 769.2308,
    "tiger.95": 19.3714,
    "cheese.95": 3.4862,
    "paint.95": 3.2936,
    "network": 293.185,
    "1d": 1.2603,
}


def random_model(seed, states, discount, seen=None):
    rng = np.random.default_rng(seed)
    observation = rng.dirichlet([0.4] * 2, (2, states)) if seen is None else np.array([seen] * 2)
    transition = rng.dirichlet([0.3] * states, (2, states))
    return Pomdp(transition, observation, rng.normal(size=(2, states)), discount, np.full(states, 1 / states))


@pytest.fixture
def saved(tmp_path):
    def save(**changes):
        model = offer_model()
        names = {"states": ["wants", "not"], "actions": ["watch", "give", "take"], "observations": ["smile", "frown"]}
        tables = {name: getattr(model, name).tolist() for name in ("start", "transition", "observation", "reward")}
        (tmp_path / "model.json").write_text(json.dumps(names | tables | {"discount": 0.95} | changes))
        return tmp_path / "model.json"

    return save


def test_the_papers_model_is_worth_10000_13ths_and_acts_beyond_4_13ths_and_9_13ths():
    solution = solve(offer_model())
    assert solution.value(np.array([0.5, 0.5])) == pytest.approx(10000 / 13)
    beliefs = [4 / 13 - 1e-3, 4 / 13 + 1e-3, 9 / 13 - 1e-3, 9 / 13 + 1e-3]
    assert [solution.action(np.array([b, 1 - b])) for b in beliefs] == [TAKE, WATCH, WATCH, GIVE]
    assert policies(SMILE_OR_FROWN[None]).thresholds(0) == pytest.approx((4 / 13, 9 / 13))


@pytest.mark.parametrize("name", KNOWN)
def test_it_reaches_the_published_value(data, name):
    model = read_pomdp(data / "pomdp" / f"{name}.json")
    solution = solve(model)
    assert solution.settled
    assert solution.value(model.start) == pytest.approx(KNOWN[name], rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_searching_every_history(seed):
    model = random_model(seed, 6, 0.4)
    levels = [model.start[None]]
    for _ in range(9):
        levels.append(np.einsum("bs,aost->baot", levels[-1], model.dynamics).reshape(-1, 6))
    values = (levels.pop() @ model.reward.T).max(1)
    for joint in reversed(levels):
        values = (joint @ model.reward.T + 0.4 * values.reshape(-1, 2, 2).sum(2)).max(1)
    assert solve(model).value(model.start) == pytest.approx(values[0], abs=5e-4)


@pytest.mark.parametrize("discount", [0.0, 0.9, 0.999])
def test_fifteen_states_in_plain_sight_are_worth_what_value_iteration_says(discount):
    model = random_model(0, 15, discount, seen=np.eye(15))
    worth = model.reward
    for _ in range(12_000):
        worth = model.reward + discount * model.transition @ worth.max(0)
    assert solve(model).value(model.start) == pytest.approx((worth @ model.start).max(), rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_two_state_solver_agrees_with_the_general_one(seed):
    table = np.random.default_rng(seed).dirichlet([1.0] * 6, 2)
    general, quick = solve(offer_model(table)), policies(table[None])
    assert quick.value[0] == pytest.approx(general.value(np.array([0.5, 0.5])), rel=3e-3)
    low, high = quick.thresholds(0)
    beliefs = low - 0.01, low + 0.01, high - 0.01, high + 0.01
    assert [general.action(np.array([b, 1 - b])) for b in beliefs] == [TAKE, WATCH, WATCH, GIVE]


def test_a_smile_takes_even_odds_to_nine_in_ten_and_giving_resets_them():
    model = offer_model()
    assert model.update(model.start, WATCH, 0) == pytest.approx([0.9, 0.1])
    assert model.update(np.array([0.9, 0.1]), GIVE, 0) == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"observation": [[[0.9, 0.1], [0.2, 0.9]]] * 3}, r"observation\[watch\]\[not\] sums to 1.1"),
        ({"transition": [[[1.5, -0.5], [0, 1]]] * 3}, r"transition\[watch\]\[wants\] holds a negative"),
        ({"start": [0.5, 0.4]}, "start sums to 0.9"),
        ({"reward": [[1, 1], [1], [1, 1]]}, r"reward\[give\] has 1 entries"),
        ({"discount": 1}, "discount"),
        ({"start": [float("nan"), 1]}, r"start\[0\]"),
        ({"states": ["s"] * 65}, "at most 64"),
    ],
)
def test_a_bad_table_is_refused_with_its_row_named(saved, changes, complaint):
    with pytest.raises(InputError, match=complaint):
        read_pomdp(saved(**changes))


def test_the_command_solves_a_file_or_says_why_not(usher, saved):
    solved = usher("study", "nonverbal", "--model", saved(), "--json")
    assert [(line["name"], round(line["ours"], 4)) for line in map(json.loads, solved.stdout.splitlines())] == [
        ("value", 769.2308)
    ]
    refused = usher("study", "nonverbal", "--model", saved(start=[1, 1]))
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "start sums to 2" in refused.stderr
