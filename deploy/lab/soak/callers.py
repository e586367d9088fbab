"""Random visitors: when each comes, what for, and what goes wrong meanwhile."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from deploy.robots.sim.acts import ACTS
from knowledge.receiving.visits import Answer

Errand = Literal["appointment", "walk in", "parcel", "question", "why", "leaving", "nothing"]
Mishap = Literal["stop", "head_touched", "hot", "battery"]
HOSTS = ("Tom Bell", "Priya Nair", "Grace Okafor", "Jonas Müller", "Mei Tanaka", "Leila Haddad")
_FIRST = "Ana Ben Chloe Dmitri Elif Farid Hana Igor Julia Kofi Lucy Marco Nadia Omar Paula Rohan Sofia Victor Yusuf"
_LAST = "Adeyemi Brandt Costa Dubois Eriksen Fischer Gupta Horvat Ivanov Kowalski Lindqvist Moreau Novak Petrakis Ruiz"
_ERRANDS: dict[Errand, int] = {"appointment": 8, "walk in": 3, "parcel": 2, "question": 2, "why": 1, "nothing": 2}
_MISHAPS: tuple[Mishap, ...] = ("stop", "stop", "head_touched", "hot", "battery")
_REPLIES: tuple[Answer | None, ...] = ("coming", "coming", "five minutes", "cannot come", None)
PATIENCE_S = 300.0


@dataclass(frozen=True)
class Caller:
    arrives: float
    name: str
    host: str
    errand: Errand
    patience_s: float
    """One with less than `PATIENCE_S` walks off in the middle."""
    act: str | None
    mishap: Mishap | None
    after_s: float
    """The act and the mishap come this long after they enter."""
    reply: Answer | None
    """Their host's."""

    @property
    def checks_in(self) -> bool:
        return self.errand in ("appointment", "walk in")


def arrivals(chance: Random, count: int, seconds: float) -> list[float]:
    """At any hour, a third of them on the heels of another."""
    times: list[float] = []
    for _ in range(count):
        together = times and chance.random() < 1 / 3
        times.append(times[-1] + chance.uniform(1, 20) if together else chance.uniform(0, seconds))
    return times


def callers(chance: Random, times: Iterable[float], *, trouble: float = 0.15, back_until: float = 0.0) -> list[Caller]:
    """`trouble` is the chance of a mishap, and that of walking off. Most sign out, if they can by `back_until`."""
    names = [" ".join(pair) for pair in itertools.product(_FIRST.split(), _LAST.split())]
    chance.shuffle(names)
    made = []
    for at, name in zip(sorted(times), itertools.cycle(names)):
        (errand,) = chance.choices(list(_ERRANDS), list(_ERRANDS.values()))
        stays = errand != "nothing" and chance.random() >= trouble
        caller = Caller(
            at,
            name,
            chance.choice(HOSTS),
            errand,
            patience_s=PATIENCE_S if stays else chance.uniform(2, 25),
            act=chance.choice(sorted(ACTS)) if chance.random() < 0.5 else None,
            mishap=chance.choice(_MISHAPS) if chance.random() < trouble else None,
            after_s=chance.uniform(3, 12),
            reply=chance.choice(_REPLIES),
        )
        made.append(caller)
        back = at + chance.uniform(900, 4 * 3600)
        if stays and caller.checks_in and back < back_until and chance.random() < 0.7:
            made.append(replace(caller, arrives=back, errand="leaving", act=None, mishap=None))
    return sorted(made, key=lambda caller: caller.arrives)
