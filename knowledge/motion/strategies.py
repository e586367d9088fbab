"""The ways of choosing the next second of motion: Usher's, the paper's, and the paper's control conditions."""

from functools import cached_property

import numpy as np

from knowledge.motion.angles import RATE_HZ
from knowledge.motion.improvising import COMMITTED, CONTEXT, HORIZON, Choice, Improviser, Strategy
from knowledge.motion.methods import Method
from knowledge.motion.model import MotionModel
from perception.arrays import Floats

CANDIDATES = 256
PREFERENCE = 24.0
"""Nats by which being in interaction is preferred to not being."""
LIVELINESS = 0.25
"""Nats for each squared unit by which activity differs from people's, so that two still partners do not stay so."""
ANIMATION = 1.0
"""Standard deviations by which it aims above the mean of people's activity, most of which is standing idle."""
RESTLESSNESS = 20.0
"""What activity has lately lacked of half of people's is made up this many times over."""
TEMPERATURE = 0.1
"""Nats within which candidates are about equally likely, so that the faintest of leads does not always win."""
WAVELENGTH_S = 1.5
TAKE = 60 * RATE_HZ
"""The most frames in a replay, which then starts again."""


def minimising_free_energy(agent: Improviser) -> Choice:
    """The paper's rule: the least entropy of the predicted state, which is also low for a robot surely ignored."""
    walks = agent.walks(CANDIDATES)
    return agent.least(walks, agent.free_energies(agent.activities(walks), preference=0.0))


def keeping_in_step(agent: Improviser) -> Choice:
    """The same, with a preference for being in interaction, weighed against moving about as much as people do."""
    walks, usual = agent.walks(CANDIDATES), agent.model.usual[0] + ANIMATION * agent.model.usual[1]
    levels, wanted = agent.activities(walks), usual + RESTLESSNESS * np.maximum(usual / 2 - agent.of_late, 0)
    unusual = ((levels.mean(0) - wanted) ** 2).sum(1)
    energies = agent.model.precision * agent.free_energies(levels, PREFERENCE) + LIVELINESS * unusual
    return agent.least(walks, energies, TEMPERATURE)


def random_roadmap(agent: Improviser) -> Choice:
    walk = agent.walks(1)[:, 0]
    return Choice(agent.model.roadmap.postures[walk], walk)


class Perlin:
    """Gradient noise in time, with this standard deviation for each angle."""

    def __init__(self, spread: Floats, rng: np.random.Generator) -> None:
        self._slopes = rng.standard_normal((512, len(spread))) * spread / 0.26
        self._phases = rng.random(len(spread))

    def __call__(self, agent: Improviser) -> Choice:
        return Choice(self.at(agent.ahead / RATE_HZ))

    def at(self, seconds: Floats) -> Floats:
        cell, along = np.divmod(seconds[:, None] / WAVELENGTH_S + self._phases, 1)
        before, after = (np.take_along_axis(self._slopes, (cell.astype(int) + n) % 512, 0) for n in (0, 1))
        fade = along**3 * (along * (6 * along - 15) + 10)
        return np.asarray(before * along * (1 - fade) + after * (along - 1) * fade)


class Replay:
    """The paper's recorded agent (its section 4.2): everyone sees the motion that it made opposite someone else.

    Without the angles of an `earlier` partner, that is a walk among people's postures.
    """

    def __init__(self, model: MotionModel, rule: Strategy, earlier: Floats | None = None) -> None:
        self._model, self._rule, self._earlier = model, rule, earlier

    def __call__(self, agent: Improviser) -> Choice:
        return Choice(self._take.take(agent.ahead, 0, mode="wrap"))

    @cached_property
    def _take(self) -> Floats:
        roadmap, rng, partner = self._model.roadmap, np.random.default_rng(0), self._earlier
        if partner is None:
            partner = roadmap.postures[roadmap.walks(roadmap.rest, 1, TAKE, rng)[:, 0]]
        return opposite(self._model, partner[:TAKE], self._rule, rng)


RULES: dict[Method, Strategy] = {
    "keeping in step": keeping_in_step,
    "minimising free energy": minimising_free_energy,
}
"""Those that heed the partner."""


def strategies(model: MotionModel, replay: Replay, rng: np.random.Generator) -> dict[Method, Strategy]:
    return RULES | {
        "random roadmap": random_roadmap,
        "Perlin noise": Perlin(model.spread, rng),
        "replayed": replay,
        "still": lambda _: Choice(np.zeros((HORIZON + 1, len(model.spread)))),
    }


def opposite(model: MotionModel, partner: Floats, strategy: Strategy, rng: np.random.Generator) -> Floats:
    """The angles that the robot makes opposite a recorded partner, knowing at each choice only their past."""
    improviser, played = Improviser(model, rng), []
    for frame in range(0, len(partner), COMMITTED):
        if frame:
            improviser.observe(partner[np.arange(frame - CONTEXT + 1, frame + 1).clip(0)], COMMITTED)
        played.append(improviser.choose(strategy).postures[:COMMITTED])
    return np.vstack(played)[: len(partner)]
