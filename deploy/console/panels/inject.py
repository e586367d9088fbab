"""Making things up: a visitor, a gesture, a sentence or a fault."""

from functools import partial
from typing import get_args

from nicegui import ui

from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.runtime.injector import FIRST_MADE_UP_ID, Fault, InjectFaults, InjectGesture, InjectVisitor
from perception.percepts.people import Engagement
from perception.percepts.speech import LONGEST_UTTERANCE, Heard


class Inject(Panel):
    title, rank, needs = "Inject", 3, "live desk"

    def build(self) -> None:
        self._faults: dict[Fault, ui.button] = {}
        if not self.run.debuggable:
            ui.label("This is a real robot. Start it with --debug to pause, force, edit or inject.").classes("empty")
            return
        with ui.element().classes("form wrap"):
            self._engagement = ui.select([level.value for level in Engagement], label="Visitor", value="engaged")
            self._distance = ui.number("Metres", value=1.2, min=0.3, max=8, step=0.1).classes("narrow")
            self.button("Place", self._place)
            self.button("Remove", self._remove)
        with ui.element().classes("form"):
            assert self.run.policy
            labels = sorted(self.run.policy.ontology, key=lambda label: label != "waving")
            self._gesture = ui.select(labels, label="Gesture", value=labels[0])
            self.button("Make it", self._make_gesture)
        self.text_box("A sentence", "Say", lambda text: self.send(Heard(text, "console")), LONGEST_UTTERANCE)
        ui.label("Faults").classes("heading")
        with ui.element().classes("form wrap"):
            self._faults = {
                fault: self.button(fault.capitalize(), partial(self._toggle, fault)) for fault in get_args(Fault)
            }

    def show(self, view: View) -> None:
        if self.changed(self.run.faults):
            for fault, button in self._faults.items():
                button.props.update({"outline": fault not in self.run.faults, "aria-pressed": fault in self.run.faults})

    def _place(self) -> None:
        metres = min(8.0, max(0.3, float(self._distance.value or 0)))
        self.send(InjectVisitor(FIRST_MADE_UP_ID + self.run.removed, Engagement(self._engagement.value), metres))

    def _remove(self) -> None:
        self.send(InjectVisitor(FIRST_MADE_UP_ID + self.run.removed, None))
        self.run.removed += 1

    def _make_gesture(self) -> None:
        latest = self.run.timeline.last
        if latest and latest.people:
            self.send(InjectGesture(latest.people[0].id, self._gesture.value))
        else:
            ui.notify("Nobody is in view. Place a visitor first.")

    def _toggle(self, fault: Fault) -> None:
        self.run.faults = tuple(sorted({*self.run.faults} ^ {fault}))
        self.send(InjectFaults(self.run.faults))
