"""What one look at a person can show: a cue alone, or two together."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from perception.arrays import Floats
from perception.percepts.cues import CUES, Cue

Glance = tuple[Cue, ...]
GLANCES: tuple[Glance, ...] = (*combinations(CUES, 1), *combinations(CUES, 2))
"""The POMDP's observations. The first are the single cues, in the order of `CUES`."""
HOLDS = np.array([[cue in glance for cue in CUES] for glance in GLANCES], float)
"""[glance, cue]"""
_PLACES = {frozenset(glance): place for place, glance in enumerate(GLANCES)}
_FIRST, _SECOND = np.triu_indices(len(CUES), 1)


def place_of(glance: Iterable[Cue]) -> int:
    return _PLACES[frozenset(glance)]


def without_context(rates: Floats, paired: float) -> Floats:
    """[..., glance] from [..., cue], if a share `paired` of glances hold two cues that mean what each means alone."""
    pairs = rates[..., _FIRST] * rates[..., _SECOND]
    return np.concatenate([(1 - paired) * rates, paired * pairs / pairs.sum(-1, keepdims=True)], -1)
