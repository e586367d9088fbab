"""Running on from the moment on show with one thing changed, and making up a visitor, a gesture or a fault."""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import get_args

from nicegui import ui

from deploy.console.panel import Panel
from deploy.console.view import View, value_text
from deploy.runtime.injector import FIRST_MADE_UP_ID, Fault, InjectFaults, InjectGesture, InjectVisitor
from knowledge.reasons.facts import Fact, Value
from knowledge.reasons.records import Change
from perception.errors import InputError
from perception.percepts.people import Engagement
from perception.percepts.speech import LONGEST_UTTERANCE, Heard
from trees.engine.forking import AHEAD_S, Divergence, diverge
from trees.engine.moment import Moment
from trees.recording.timeline import Recent

_CHANGED = {"threshold": "the threshold for", "value": "the measured"}


class Fork(Panel):
    title, rank, every_s = "Fork", 4, 0.5

    def build(self) -> None:
        self._facts: dict[str, Fact] = {}
        self._found: Divergence | None = None
        self._latest = object()
        ui.label("Go back to a moment, change one thing, and see what the robot would have done.").classes("quiet")
        with ui.element().classes("form"):
            self._of = ui.select(_CHANGED, label="Change")
            self._fact = ui.select([], label="Fact", with_input=True, on_change=self._hint)
            self._of.value = "threshold"
        self.text_box("To", "Run on", self._fork, 100, keep=True)
        self._now = ui.label().classes("quiet")
        with ui.element().classes("why forked").props("role=status") as self._outcome:
            self._tried, self._result = ui.label().classes("tried"), ui.label()
            self._busy = ui.linear_progress(show_value=False).props('indeterminate aria-label="The fork is running"')
        self._enter = ui.button("Show the fork", on_click=self._show_fork).props("outline")
        self._outcome.visible = self._enter.visible = False

    def show(self, view: View) -> None:
        if self.changed(view.moment.tick):
            near = (*view.timeline.at_hand(view.t - 30, view.t + AHEAD_S)[::5], view.moment)
            self._facts |= {fact.name: fact for moment in near for check in moment.checks for fact in check.facts}
        if self.changed(len(self._facts), what="facts"):
            self._fact.set_options(sorted(self._facts))

    def _hint(self) -> None:
        if fact := self._facts.get(self._fact.value):
            needed = value_text(fact.threshold, fact.unit)
            self._now.text = f"It was {value_text(fact.value, fact.unit)}; the test is “{fact.relation} {needed}”."

    async def _fork(self, text: str) -> None:
        """One that is overtaken by a later press breaks off, and shows nothing."""
        view, fact, found = self.viewer.view, self._facts.get(self._fact.value), None
        own = self._latest = object()
        self._tried.text = ""
        try:
            if not fact or not view or view.live:
                raise InputError("Choose a fact first." if not fact else "Go back to an earlier moment first.")
            change = Change(fact.name, _like(fact.threshold, text), self._of.value)
            what = f"{_CHANGED[change.of]} {fact.name}"
            self._tried.text = f"From {view.t:.2f} s, with {what} at {value_text(change.to, fact.unit)}"
            self._tell("Running on…", None, busy=True)
            found = await asyncio.to_thread(self._run_on, view.t, change, lambda: self._latest is own)
            words = _told(found)
        except (InputError, OSError) as refusal:
            words = str(refusal)
        if self._latest is own:
            self._tell(words, found, busy=False)

    def _tell(self, words: str, found: Divergence | None, *, busy: bool) -> None:
        self._result.text, self._found, self._busy.visible = words, found, busy
        self._outcome.visible, self._enter.visible = True, found is not None

    def _run_on(self, t: float, change: Change, wanted: Callable[[], bool]) -> Divergence:
        if (engine := self.run.spare_engine()) is None:
            raise InputError("This was recorded with a different tree, so it cannot be run again.")
        return diverge(self.run.timeline, t, engine, change, wanted=wanted)

    def _show_fork(self) -> None:
        if self._found:
            timeline = Recent(spec=self.run.spec)
            for moment in self._found.moments:
                timeline.add(moment)
            self.viewer.seek(self._found.moments[-1].t, timeline)


def _like(example: Value, text: str) -> Value:
    if isinstance(example, bool):
        if text.lower() not in ("yes", "no", "true", "false"):
            raise InputError("That fact is either yes or no.")
        return text.lower() in ("yes", "true")
    if isinstance(example, int | float):
        with suppress(ValueError):
            if math.isfinite(number := float(text)):
                return number
        raise InputError("That fact is a number, such as 1.5, without its unit.")
    return text


def _told(found: Divergence) -> str:
    last = found.moments[-1]
    if found.instead_of is None:
        return f"No decision differs up to {last.t:.2f} s."
    return (
        f"The first difference is at {last.t:.2f} s. "
        f"It decided {_decided(found.instead_of)}; with this change it decides {_decided(last)}."
    )


def _decided(moment: Moment) -> str:
    return " and ".join(f"to {decision.action}" for decision in moment.decisions) or "nothing"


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
            assert self.run.config
            labels = sorted(self.run.config.ontology, key=lambda label: label != "waving")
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
