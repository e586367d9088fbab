"""What happened, on standard output."""

import errno

from behaviours.commands.base import Start
from behaviours.commands.office import Alert
from behaviours.commands.robot import Say
from deploy.runtime.output import Output
from deploy.runtime.service import Service
from perception.percepts.speech import Heard
from trees.engine.moment import Moment


class Transcript(Service):
    def __init__(self, output: Output) -> None:
        self._output = output

    def follow(self, moment: Moment) -> None:
        for heard in moment.inputs:
            if isinstance(heard, Heard):
                self._line(moment, "heard", f"Visitor: {heard.text}", text=heard.text, source=heard.source)
        for decision in moment.decisions:
            whom = "" if decision.person is None else f" (person {decision.person})"
            self._line(moment, "decision", f"[{decision.action}{whom}]", action=decision.action, person=decision.person)
        for text in moment.said:
            self._said(moment, text)
        for order in moment.orders:
            if isinstance(order, Start) and isinstance(alert := order.command, Alert):
                sentence = f"To staff{', urgently' * alert.urgent}: {alert.title}. {' '.join(alert.text.splitlines())}"
                self._line(moment, "alert", sentence, urgent=alert.urgent, title=alert.title, text=alert.text)

    def _said(self, moment: Moment, text: str) -> None:
        """A robot with no voice for the visitor's language speaks other words than the kiosk shows."""
        commands = (order.command for order in moment.orders if isinstance(order, Start))
        spoken = [command.text for command in commands if isinstance(command, Say)]
        if spoken and spoken[-1] not in moment.said:
            self._line(moment, "said", f"Kiosk: {text} Robot: {spoken[-1]}", text=text, aloud=True, spoken=spoken[-1])
        else:
            self._line(moment, "said", f"{'Robot' if spoken else 'Kiosk'}: {text}", text=text, aloud=bool(spoken))

    def _line(self, moment: Moment, type_: str, sentence: str, **fields: object) -> None:
        try:
            self._output.line(type_, f"{moment.t:7.1f} s  {sentence}", t=round(moment.t, 2), **fields)
        except OSError as error:
            # Sent to a file on a full disk, the transcript stops and the desk does not.
            if error.errno != errno.ENOSPC:
                raise
