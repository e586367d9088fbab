"""The operator's page: words, gestures, looking and pointing, and decisions that wait for approval."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import get_args

from nicegui import ui

from behaviours.commands.robot import Ability
from behaviours.languages.texts import english_name
from behaviours.leaves.approval import PROPOSALS, URGENT, Proposal, holdable
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.robot import ROBOT
from behaviours.wizard import operator, settings
from behaviours.wizard.settings import APPROVE_KEY, DECLINE_KEY, Direction
from deploy.console.pages.page import Page, card
from deploy.console.panels.conversation import DeskConversation
from deploy.console.panels.wizard import HotKeys, WizardPanel
from deploy.console.parts.scene import CameraView, RobotView
from deploy.console.view import View
from deploy.console.viewer import Viewer
from deploy.services.wizard.service import may_direct

_NEEDS = {"gesture": Ability.GESTURE, "look": Ability.LOOK, "point": Ability.POINT}


class _Operating(WizardPanel):
    every_s = 0.1

    def operate(self, message: operator.OperatorInput) -> None:
        user = self.viewer.user.name
        self.send(replace(message, by=user if user in self.run.sessions.accounts else ""))

    def key_button(self, label: str, key: str, press: Callable[[], object]) -> ui.button:
        with self.button(label, press) as button:
            if key:
                ui.label("Esc" if key == "escape" else key.upper()).classes("key").props("aria-hidden=true")
                button.props["aria-keyshortcuts"] = key.capitalize()
        return button


class Directions(_Operating):
    def build(self) -> None:
        assert self.run.config
        self._config, self._obstacle = self.run.config, ""
        self._buttons: list[tuple[ui.button, Direction]] = []
        self._by_key = {one.key: one.direction for one in self._config.wizard.buttons if one.key}
        HotKeys(["escape", *self._by_key]).on("key", lambda event: self._pressed(event.args))
        with card("Say"):
            self.text_box("What the robot says", "Speak", self._say, settings.LONGEST_LINE)
            languages = {code: english_name(code) for code in self._config.spoken}
            self._language = ui.toggle(languages, value=self._config.spoken[0]).props("no-caps unelevated dense")
            self._language.visible = len(languages) > 1
            with ui.element().classes("form"):
                self._doing = ui.label().classes("grow quiet doing").props("role=status")
                self.key_button("Cut short", "escape", lambda: self.operate(operator.CutShort()))
        with card("Your buttons"), ui.element().classes("choices"):
            for one in self._config.wizard.buttons:
                self._add(one.label, one.direction, one.key).props["title"] = str(operator.Direct(one.direction))
            if not self._config.wizard.buttons:
                ui.label("Add your own, with hot keys, as [[wizard.buttons]] in site.toml.").classes("quiet")
        self._movements()

    def _movements(self) -> None:
        places = {name.capitalize(): name for name in get_args(settings.Landmark)}
        topics = (topic for topic in self._config.reception.topics if topic.bearing_deg is not None)
        bearings = {self._config.local(topic.title): topic.bearing_deg for topic in topics}
        gestures = {name.capitalize(): name for name in get_args(settings.Gesture)}
        with card("Move"):
            for part, choices in ("gesture", gestures), ("look", places), ("point", places | bearings):
                with ui.element().classes("choices").props(f"role=group aria-label={part.capitalize()}"):
                    ui.label(part).classes("part").props("aria-hidden=true")
                    for label, value in choices.items():
                        self._add(label, Direction.model_validate({part: value}))

    def _add(self, label: str, direction: Direction, key: str = "") -> ui.button:
        self._buttons.append((button := self.key_button(label, key, partial(self._direct, direction)), direction))
        return button

    def _pressed(self, key: str) -> None:
        if key in self._by_key:
            self._direct(self._by_key[key])
        else:
            self.operate(operator.CutShort())

    def _say(self, text: str) -> None:
        self._direct(Direction(say=text, language=self._language.value))

    def _direct(self, direction: Direction) -> None:
        if self._obstacle:
            ui.notify(self._obstacle, type="negative")
        else:
            self.operate(operator.Direct(direction))

    def show(self, view: View) -> None:
        queue, abilities = view[operator.DIRECTIONS], view[ROBOT].abilities
        obstacles = {
            "The robot is out of service.": view[HALTED_BY] is not None,
            "The robot is dealing with what may be an emergency.": view[URGENT],
            "The tree is paused.": view.moment.after.debugging.paused,
            "Too much is queued already.": len(queue) >= operator.MOST_QUEUED,
        }
        self._obstacle = next((words for words, holds in obstacles.items() if holds), "")
        doing = f"Now: {operator.Direct(queue[0].direction)}" if queue else "Nothing is under way."
        self._doing.text = self._obstacle or f"({len(queue) - 1} queued) " * bool(queue[1:]) + doing
        for button, direction in self._buttons:
            button.set_enabled(not self._obstacle and _is_able(direction, abilities))


def _is_able(direction: Direction, abilities: tuple[Ability, ...]) -> bool:
    """To do any part of it. Words need no voice, since the kiosk shows them."""
    needs = _NEEDS | ({"gesture": Ability.TOUCH} if direction.gesture == "offer hand" else {})
    return any(part == "say" or needs[part] in abilities for part in direction.parts)


class Approvals(_Operating):
    def build(self) -> None:
        self._waiting: list[Proposal] = []
        keys = HotKeys([APPROVE_KEY, DECLINE_KEY])
        keys.on("key", lambda event: self._judge(self._waiting[:1], event.args == APPROVE_KEY))
        with card("The robot's own decisions"):
            self._taken = ui.switch("Take over").on("update:model-value", self._take_over)
            self._held = ui.select(holdable(self.run.spec), label="Hold for approval", value=[], multiple=True)
            self._held.props("use-chips").on("update:model-value", self._hold)
            self._list = ui.element().classes("proposals").props("role=status")

    def _take_over(self) -> None:
        self.operate(operator.TakeOver(bool(self._taken.value)))

    def _hold(self) -> None:
        self.operate(operator.HoldDecisions(tuple(self._held.value)))

    def _judge(self, proposals: list[Proposal], approved: bool) -> None:
        for one in proposals:
            self.operate(operator.Verdict(one.decision, one.number, approved))

    def show(self, view: View) -> None:
        if self.changed(self.is_taken_over(view), self.held(view), what="settings"):
            self._taken.value = self.is_taken_over(view)
            self._held.value = [name for name in self.held(view) if name in self._held.options]
        self._waiting = [one for one in view[PROPOSALS] if one.approved is None]
        if self.changed([(one.decision, one.number) for one in self._waiting]):
            with self._list.clear():
                for one in self._waiting:
                    self._draw(one, is_first=one is self._waiting[0])
                if not self._waiting:
                    ui.label("Nothing is waiting for you.").classes("quiet")

    def _draw(self, proposal: Proposal, *, is_first: bool) -> None:
        whom = "" if proposal.person is None else f" (person {proposal.person})"
        with ui.element().classes("proposal"):
            ui.label(f"It wants to {proposal.decision}{whom}").classes("title")
            with ui.element().classes("choices"):
                approve = self.key_button("Approve", APPROVE_KEY * is_first, partial(self._judge, [proposal], True))
                approve.props(remove="outline")
                self.key_button("Decline", DECLINE_KEY * is_first, partial(self._judge, [proposal], False))


def build(viewer: Viewer) -> None:
    assert viewer.run.setup
    if not may_direct(viewer.run.setup):
        with ui.element().classes("sheet"):
            words = "To direct a real robot from here, set enabled = true under [wizard] in site.toml, and restart."
            ui.label(words).classes("notice-box")
        return
    with ui.element().classes("wizard"):
        with ui.element().classes("stack directions"):
            Directions(viewer)
        with ui.element().classes("stack"):
            Approvals(viewer)
            with card("Conversation", "fill"):
                DeskConversation(viewer)
        with ui.element().classes("stack scene"):
            CameraView(viewer)
            RobotView(viewer)


PAGE = Page("/wizard", "Wizard", "auto_fix_high", build, 85, fills_window=True, shows_the_run=True)
