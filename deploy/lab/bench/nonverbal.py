"""What solving, believing and learning cost, in CPU time."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from deploy.lab.figures import Figure, mean_ms
from knowledge.nonverbal.mind import Episode, new_mind
from knowledge.nonverbal.offer import WATCH, offer_model
from knowledge.nonverbal.pomdp import Pomdp, read_pomdp
from knowledge.nonverbal.solver import solve
from perception.percepts.people import CUES


def figures(data: Path | None) -> Iterator[Figure]:
    paper, mind = offer_model(), new_mind()
    episode = Episode((("smile", "lean in"), ("fidget",), ("nod",)), 1.0)
    yield _cost("solve_paper", lambda: solve(paper), 20)
    for path in sorted((data / "pomdp").glob("*.json")) if data else ():
        yield _cost(f"solve_{path.stem}", partial(solve, read_pomdp(path)), 3)
    yield _cost("solve_random_15_states", partial(solve, _random(15)), 1)
    yield _cost("belief_update", lambda: paper.update(paper.start, WATCH, 0), 2000)
    yield _cost("belief_at_the_desk", lambda: mind.belief(episode.glances), 2000)
    yield _cost("learn_from_an_offer", lambda: mind.after(episode), 100)
    yield _cost("plan_signals", lambda: mind.signals(True, CUES), 100)


def _random(states: int) -> Pomdp:
    """Noisy enough that the solver reaches its limit of work."""
    rng = np.random.default_rng(1)
    transition, observation = rng.dirichlet([0.1] * states, (4, states)), rng.dirichlet([0.4] * 5, (4, states))
    return Pomdp(transition, observation, rng.normal(size=(4, states)), 0.95, np.full(states, 1 / states))


def _cost(name: str, work: Callable[[], object], trials: int) -> Figure:
    return Figure(name, mean_ms(lambda _: work(), range(trials)), "ms", trials)
