"""What was said and done in a tick, as lines for people to read."""

from dataclasses import dataclass
from typing import Literal

from behaviours.commands.base import Start
from behaviours.commands.office import Alert
from behaviours.commands.robot import Say
from behaviours.desk import LANGUAGE
from perception.percepts.base import Input
from perception.percepts.speech import Heard
from trees.engine.interventions import Intervention
from trees.engine.moment import Moment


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


def language_of(said: str, moment: Moment) -> str:
    """That of the voice which spoke these words or, if none did, the visitor's."""
    commands = (order.command for order in moment.orders if isinstance(order, Start))
    held = moment.after.board.get(LANGUAGE.name)
    voices = (say.language for say in commands if isinstance(say, Say) and say.text == said)
    return next(voices, held.code if held else "")


def lines_of(moment: Moment) -> list[Line]:
    t, lines = moment.t, []
    for message in moment.inputs:
        if isinstance(message, Narration):
            lines.append(Line(t, "caption", message.text))
        elif isinstance(message, Heard):
            lines.append(Line(t, "heard", message.text))
        elif isinstance(message, Intervention):
            lines.append(Line(t, "intervention", str(message)))
    for decision in moment.decisions:
        whom = "" if decision.person is None else f" (person {decision.person})"
        lines.append(Line(t, "decision", decision.action + whom))
    lines += [Line(t, "said", text, language=language_of(text, moment)) for text in moment.said]
    for order in moment.orders:
        if isinstance(order, Start) and isinstance(alert := order.command, Alert):
            lines.append(Line(t, "alert", alert.text, alert.title, alert.urgent, alert.subject, alert.acknowledge))
    if moment.notable:
        lines += [Line(t, "fault", fault) for fault in moment.faults]
    return lines
