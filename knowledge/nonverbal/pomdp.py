"""A small discrete POMDP, and the file that holds one."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from perception import limits
from perception.arrays import Floats
from perception.errors import InputError

MOST_STATES, MOST_ACTIONS, MOST_OBSERVATIONS = 64, 32, 64
HIGHEST_DISCOUNT = 0.9999
ROUNDING = 1e-4
"""How far from one a row may sum, since files write a third as 0.33333."""


@dataclass(frozen=True, eq=False)
class Pomdp:
    transition: Floats
    """[action, state, next state]"""
    observation: Floats
    """[action, next state, observation]"""
    reward: Floats
    """[action, state]"""
    discount: float
    start: Floats

    @cached_property
    def dynamics(self) -> Floats:
        """[action, observation, state, next state]: the chance of that next state and observation together."""
        return np.ascontiguousarray(np.einsum("ast,ato->aost", self.transition, self.observation))

    def update(self, belief: Floats, action: int, observation: int) -> Floats:
        """Bayes' rule. An observation that the belief rules out is a `ValueError`."""
        joint = belief @ self.dynamics[action, observation]
        if not (chance := joint.sum()):
            raise ValueError("that observation cannot follow that action from this belief")
        return np.asarray(joint / chance)


class _File(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)

    states: Annotated[list[str], Field(min_length=1, max_length=MOST_STATES)]
    actions: Annotated[list[str], Field(min_length=1, max_length=MOST_ACTIONS)]
    observations: Annotated[list[str], Field(min_length=1, max_length=MOST_OBSERVATIONS)]
    discount: Annotated[float, Field(ge=0, le=HIGHEST_DISCOUNT)]
    start: list[float]
    transition: list[list[list[float]]]
    observation: list[list[list[float]]]
    reward: list[list[Annotated[float, Field(ge=-1e12, le=1e12)]]]


def read_pomdp(path: Path) -> Pomdp:
    try:
        file = _File.model_validate_json(limits.POMDP.read(path).removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as errors:
        error = errors.errors()[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else part for part in error["loc"])
        raise InputError(f"{path}: {place or 'not a model in JSON'}: {error['msg']}.") from None
    actions, states, seen = ("action", file.actions), ("state", file.states), ("observation", file.observations)
    try:
        return Pomdp(
            _table(file.transition, "transition", actions, states, states),
            _table(file.observation, "observation", actions, states, seen),
            _table(file.reward, "reward", actions, states, chances=False),
            file.discount,
            _table(file.start, "start", states),
        )
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None


def _table(rows: list, place: str, *axes: tuple[str, list[str]], chances: bool = True) -> Floats:  # type: ignore[type-arg]
    (noun, names), *inner = axes
    if len(rows) != len(names):
        raise ValueError(f"{place} has {len(rows)} entries, and needs one for each {noun}: {len(names)}")
    if inner:
        named = zip(rows, names, strict=True)
        return np.array([_table(row, f"{place}[{name}]", *inner, chances=chances) for row, name in named])
    row = np.array(rows, float)
    if not chances:
        return row
    if row.min() < 0:
        raise ValueError(f"the row {place} holds a negative probability, {row.min():g}")
    if abs(row.sum() - 1) > ROUNDING:
        raise ValueError(f"the row {place} sums to {row.sum():g}, and should sum to 1")
    return np.asarray(row / row.sum())
