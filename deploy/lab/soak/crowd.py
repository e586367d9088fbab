"""Random visitors: when each comes, what for, and what goes wrong meanwhile.

Unlike a scenario's visitors they answer whatever they are asked, in any order.
"""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from random import Random
from typing import Literal

from behaviours.emergency.reports import AllClear
from behaviours.perceiving.robot import StaffStop
from behaviours.receiving.visit import VISIT, Question, Visit
from deploy.robots.sim.acts import ACTS
from deploy.robots.sim.air import spoken
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from deploy.runtime.service import Service
from deploy.scenarios.voices import SPEED
from knowledge.receiving.directory import Match
from knowledge.receiving.visits import Answer
from perception.percepts.base import Input
from perception.percepts.speech import Heard
from perception.speech.sound import RATE, Sound
from perception.watcher import Watcher
from trees.engine.moment import Moment

Errand = Literal["appointment", "walk in", "parcel", "question", "why", "leaving", "nothing"]
Mishap = Literal["stop", "head_touched", "hot", "battery"]
HOSTS = ("Tom Bell", "Priya Nair", "Grace Okafor", "Jonas Müller", "Mei Tanaka", "Leila Haddad")
_FIRST = "Ana Ben Chloe Dmitri Elif Farid Hana Igor Julia Kofi Lucy Marco Nadia Omar Paula Rohan Sofia Victor Yusuf"
_LAST = "Adeyemi Brandt Costa Dubois Eriksen Fischer Gupta Horvat Ivanov Kowalski Lindqvist Moreau Novak Petrakis Ruiz"
_ERRAND_ODDS: dict[Errand, int] = {"appointment": 8, "walk in": 3, "parcel": 2, "question": 2, "why": 1, "nothing": 2}
_MISHAPS: tuple[Mishap, ...] = ("stop", "stop", "head_touched", "hot", "battery")
_REPLIES: tuple[Answer | None, ...] = ("coming", "coming", "five minutes", "cannot come", None)
PATIENCE_S = 300.0
PLACES = ((1.3, 0.0), (1.8, -0.7), (1.9, 0.7))
DOOR_M, PAUSE_S, MISHAP_S = 4.5, 0.8, 6.0
KIOSK_AFTER_S = 12.0
"""Someone who is ignored by a free desk for this long types instead."""
MOST_SPOKEN = 6
"""Someone who has spoken this often, and is not yet served, types instead."""
_ERRANDS: dict[Errand, tuple[str, str]] = {
    "appointment": ("I'm {name}, here to see {host}.", "say checked in"),
    "walk in": ("{name} to see {host}, please.", "say checked in"),
    "parcel": ("I have a parcel for {host}.", "announce delivery"),
    "question": ("Where are the toilets?", "answer"),
    "why": ("Why did you greet me?", "explain"),
    "leaving": ("I'm {name}, and I'm leaving.", "check out"),
    "nothing": ("", ""),
}
"""What they ask, and the decision that sees to it."""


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
        (errand,) = chance.choices(list(_ERRAND_ODDS), list(_ERRAND_ODDS.values()))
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


@dataclass(eq=False)
class Stay:
    caller: Caller
    puppet: Puppet
    place: tuple[float, float]
    entered: float
    person: int | None = None
    actions: list[str] = field(default_factory=list)
    """What the robot decided about them."""
    typed: bool = False
    spoke: int = 0

    @property
    def served(self) -> bool:
        return _ERRANDS[self.caller.errand][1] in self.actions

    @property
    def let_down(self) -> bool:
        return self.caller.patience_s == PATIENCE_S and not self.served

    def answer(self, question: Question | None, finding: object = None) -> str:
        """`finding` is what the desk reads back."""
        name, host = self.caller.name, self.caller.host
        if question == "confirm" and isinstance(finding, Match) and (finding.visitor, finding.host) != (name, host):
            return "No."
        if self.served or question in ("offer", "companion", "call", "urgent"):
            return "No, thank you."
        words = {"confirm": "Yes.", "parcel": "Yes.", "full_name": name, "which_host": host}
        words |= {"name": name, "leaver": name, "host": host, "recipient": host}
        words |= {"spell_visitor": " ".join(name), "spell_host": " ".join(host)}
        return words.get(question or "") or _ERRANDS[self.caller.errand][0].format(name=name, host=host)


class Crowd(Service):
    """With a `watcher` it skips the pixels. Arrivals count from `opened_at`."""

    def __init__(self, callers: Iterable[Caller], stage: Callable[[Stage], None], watcher: Watcher | None) -> None:
        self.coming, self._stage, self._watcher = deque(callers), stage, watcher
        self.opened_at = self._t = 0.0
        self.play: Callable[[str, Sound], None] | None = None
        """Where their voices go. Without it, their words come as text."""
        self.present: list[Stay] = []
        self.gone: list[Stay] = []
        self.serving: Stay | None = None
        self._visit: Visit | None = None
        self._typist: Stay | None = None
        self._scripts: list[Iterator[None]] = []
        self._inputs: list[Input] = []
        self._mishaps: list[Mishap] = []

    @property
    def busy(self) -> bool:
        return bool(self._scripts)

    def poll(self, t: float) -> Iterator[Input]:
        self._t = t
        free = [place for place in PLACES if all(stay.place != place for stay in self.present)]
        if free and self.coming and self.opened_at + self.coming[0].arrives <= t:
            puppet = Puppet(len(self.gone) + len(self.present) + 1, (DOOR_M, 1.5 * free[0][1]))
            self.present.append(stay := Stay(self.coming.popleft(), puppet, free[0], t))
            self._scripts += [self._call(stay), self._disturb(stay)]
        self._scripts = [script for script in self._scripts if next(script, True) is None]
        mannequins, mishaps = tuple(stay.puppet.mannequin(t) for stay in self.present), self._mishaps
        self._stage(Stage(mannequins, "head_touched" in mishaps, 5 if "battery" in mishaps else 90, "hot" in mishaps))
        if self._watcher:
            yield from self._watcher.observe(t, [one.sighting() for one in mannequins])
        inputs, self._inputs = self._inputs, []
        yield from inputs

    def follow(self, moment: Moment) -> None:
        for person in moment.people if self.present else ():
            nearest = min(self.present, key=lambda stay: math.dist(stay.puppet.position(moment.t), person.head[:2]))
            nearest.person = person.id
        known: dict[int | None, Stay] = {stay.person: stay for stay in self.present if stay.person is not None}
        before, self._visit = self._visit, moment.after.board.get(VISIT.name)
        if self._visit and not (before and before.began_at == self._visit.began_at):
            self.serving = known.get(moment.serving) or self._typist
        for decision in moment.decisions:
            if stay := self.serving if decision.person in (None, moment.serving) else known.get(decision.person):
                stay.actions.append(decision.action)
            if decision.action == "report emergency":
                # No caller has one, so staff end it.
                self._inputs.append(AllClear())
        self.serving, self._typist = self.serving if self._visit else None, None

    def _call(self, stay: Stay) -> Iterator[None]:
        puppet, free_since, answered = stay.puppet, math.inf, None
        door = puppet.position(self._t)
        puppet.walk_to(self._t, stay.place)
        yield from wait_until(lambda: not puppet.busy(self._t))
        puppet.turn_to(self._t, (0, 0))
        while self._t < stay.entered + stay.caller.patience_s and (self.serving is stay or not stay.served):
            free_since = math.inf if self._visit else min(free_since, self._t)
            if self._visit and self.serving is stay:
                asked_at = self._visit.asked_at
                if asked_at not in (None, answered) and self._t - (asked_at or 0.0) >= PAUSE_S:
                    answered = asked_at
                    self._say(stay, stay.answer(self._visit.question, self._visit.finding))
            elif self._t - free_since > KIOSK_AFTER_S and not self._typist:
                self._typist, stay.typed, free_since = stay, True, math.inf
                stay.caller = replace(stay.caller, errand="question") if stay.caller.errand == "why" else stay.caller
                self._say(stay, stay.answer("opening"))
            yield
        puppet.walk_to(self._t, door)
        yield from wait_until(lambda: not puppet.busy(self._t))
        self.present.remove(stay)
        self.gone.append(stay)

    def _disturb(self, stay: Stay) -> Iterator[None]:
        caller = stay.caller
        yield from wait_until(lambda: self._t >= stay.entered + caller.after_s)
        if caller.act:
            stay.puppet.perform(self._t, caller.act)
        if caller.mishap:
            self._mishaps.append(caller.mishap)
            self._inputs.append(StaffStop("stop" in self._mishaps))
            yield from wait_until(lambda: self._t >= stay.entered + caller.after_s + MISHAP_S)
            self._mishaps.remove(caller.mishap)
            self._inputs.append(StaffStop("stop" in self._mishaps))

    def _say(self, stay: Stay, words: str) -> None:
        if self.play and stay.spoke >= MOST_SPOKEN and not stay.served:
            stay.typed = True
        if words and self.play and not stay.typed:
            stay.spoke += 1
            self.play(stay.caller.name, sound := spoken(words, "en", SPEED))
            stay.puppet.speak(self._t, len(sound) / RATE)
        elif words:
            self._inputs.append(Heard(words, "kiosk") if stay.typed else Heard(words, "scripted", person=stay.person))


def wait_until(done: Callable[[], bool]) -> Iterator[None]:
    while not done():
        yield
