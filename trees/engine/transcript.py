"""What was said and done in a tick, as lines for people to read."""

import re
from dataclasses import dataclass
from typing import Literal

from behaviours.commands.base import Start
from behaviours.commands.office import Alert
from behaviours.commands.robot import Say
from behaviours.desk import LANGUAGE
from behaviours.wizard.operator import OperatorInput
from knowledge.reasons.records import TreeSpec
from perception.percepts.base import Input
from perception.percepts.speech import Heard
from trees.engine.control import is_forceable
from trees.engine.interventions import WORDS, BreakOn, Force, Intervention
from trees.engine.moment import Moment

QUIET_S = 30.0
"""A fault that has stayed away for so long gets a new line when it comes back."""


@dataclass(frozen=True)
class Narration(Input):
    """A scenario's caption for whoever is watching. The tree takes no notice of it."""

    text: str


@dataclass(frozen=True)
class Line:
    t: float
    kind: Literal["caption", "heard", "intervention", "decision", "said", "alert", "fault"]
    text: str
    title: str = ""
    urgent: bool = False
    subject: str = ""
    acknowledge: bool = False
    """These four are an alert's."""
    language: str = ""
    """The code of that in which it was said. Empty for the site's first."""
    node: int | None = None
    """The one that it is about, for a fault, a breakpoint or a forced result."""

    @property
    def words(self) -> str:
        """As the transcript shows it."""
        return f"{self.title}. {self.text}" if self.title else "Decided to " * (self.kind == "decision") + self.text


def language_of(said: str, moment: Moment) -> str:
    """That of the voice which spoke these words or, if none did, the visitor's."""
    commands = (order.command for order in moment.orders if isinstance(order, Start))
    held = moment.after.board.get(LANGUAGE.name)
    voices = (say.language for say in commands if isinstance(say, Say) and say.text == said)
    return next(voices, held.code if held else "")


def lines_of(moment: Moment) -> list[Line]:
    """Without its faults and what was done to single nodes, which a `Transcriber` adds."""
    t, lines = moment.t, []
    for message in moment.inputs:
        if isinstance(message, Narration):
            lines.append(Line(t, "caption", message.text))
        elif isinstance(message, Heard):
            lines.append(Line(t, "heard", message.text))
        elif isinstance(message, Intervention | OperatorInput) and not isinstance(message, Force | BreakOn):
            lines.append(Line(t, "intervention", str(message)))
    for decision in moment.decisions:
        whom = "" if decision.person is None else f" (person {decision.person})"
        lines.append(Line(t, "decision", decision.action + whom))
    lines += [Line(t, "said", text, language=language_of(text, moment)) for text in moment.said]
    for order in moment.orders:
        if isinstance(order, Start) and isinstance(alert := order.command, Alert):
            lines.append(Line(t, "alert", alert.text, alert.title, alert.urgent, alert.subject, alert.acknowledge))
    return lines


def raised_in(spec: TreeSpec, moment: Moment) -> dict[int, str]:
    """The nodes that raised an exception in this tick, each with its fault."""
    found: dict[int, str] = {}
    for fault in moment.faults:
        named = [place for place, node in enumerate(spec) if fault.startswith(f'"{node.name}" failed at ')]
        ticked = [place for place in named if moment.returned[place].isupper()] or named * (len(named) == 1)
        # Of namesakes, one that went on to compare its facts, or to run, is not the one.
        sound = {check.node for check in moment.checks} | {place for place in ticked if moment.returned[place] != "F"}
        found |= dict.fromkeys([place for place in ticked if place not in sound] or ticked, fault)
    return found


class Transcriber:
    """The lines of one moment after another. A fault has a line when it begins, however long it lasts."""

    def __init__(self, spec: TreeSpec) -> None:
        self._spec = spec
        self._seen_at: dict[str, float] = {}

    def __call__(self, moment: Moment) -> list[Line]:
        lines = [self._order(moment.t, one) for one in moment.inputs if isinstance(one, Force | BreakOn)]
        lines += lines_of(moment)
        now, before = moment.after.debugging, moment.before.debugging
        if now.hit is not None and now.hit in now.breaks and (now.hit, now.held) != (before.hit, before.held):
            text = f"paused at the breakpoint on {WORDS[now.breaks[now.hit]]} of {self._name(now.hit)}"
            lines.append(Line(moment.t, "intervention", text, node=now.hit))
        return lines + self._new_faults(moment) if moment.faults else lines

    def _order(self, t: float, order: Force | BreakOn) -> Line:
        name, word = self._name(order.node), order.status and WORDS[order.status]
        if isinstance(order, BreakOn):
            text = f"break on {word} of {name}" if word else f"no break on {name}"
        elif self._spec and not is_forceable(self._spec, order.node):
            text = f"{name} cannot be forced"
        else:
            text = f"force {word} on {name}" if word else f"release {name}"
        return Line(t, "intervention", text, node=order.node if order.node in range(len(self._spec)) else None)

    def _name(self, node: int) -> str:
        return f'"{self._spec[node].name}"' if node in range(len(self._spec)) else f"node {node}"

    def _new_faults(self, moment: Moment) -> list[Line]:
        lines, t = [], moment.t
        self._seen_at = {kind: then for kind, then in self._seen_at.items() if t - then < QUIET_S}
        for fault in moment.faults:
            if (kind := fault_kind(fault)) not in self._seen_at:
                nodes = (node for node, own in raised_in(self._spec, moment).items() if own == fault)
                lines.append(Line(t, "fault", fault, node=next(nodes, None)))
            self._seen_at[kind] = t
        return lines


def fault_kind(fault: str) -> str:
    """Its node, line and type, without the exception's own words, which may differ at every tick."""
    found = re.match(r'".*?" failed at .*?:\d+: \w+', fault)
    return found[0] if found else fault
