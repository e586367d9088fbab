"""What the kiosk shows at each step of an experiment, and what its buttons do. No screen names a condition."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from behaviours.config import TreeConfig
from behaviours.receiving.screen import Choice, Entry
from deploy.services.experiments.session import Session, Step
from deploy.services.kiosk.display import Display, Survey

LONGEST_CAPTION = 200
"""Longer instructions are set as a page to read."""
Press = Callable[[], None]


@dataclass(frozen=True)
class Screen:
    caption: str
    buttons: tuple[tuple[Choice, Press], ...] = ()
    document: tuple[str, str] | None = None
    entry: Entry | None = None
    progress: str = ""
    ends: tuple[str, str] | None = None
    chosen: int | None = None
    take: Callable[[str], str] = field(default=lambda _: "")
    """Given what was typed, it returns what is wrong with that."""
    done: bool = False


class Screens:
    def __init__(self, session: Session, config: TreeConfig, clock: Callable[[], tuple[datetime, float]]) -> None:
        """`clock` gives the date and time, and the seconds for which the present screen has been up."""
        self._session, self._first, self._clock = session, config, clock

    @property
    def config(self) -> TreeConfig:
        return self._first.in_language(self._session.language)

    def pause(self) -> Screen:
        return Screen(self._phrase("moment"))

    def of(self, step: Step, start: Press, finish: Press) -> Screen:
        session, local = self._session, self.config.local
        match step.kind:
            case "waiting":
                return Screen(self._phrase(session.tally.farewell or "wait"))
            case "consent" | "statement":
                return self._consent(step)
            case "introduction":
                assert step.form and step.form.instructions
                return self._reading(local(step.form.instructions), self._button("continue", session.advance, "yes"))
            case "question":
                return self._question(step)
            case "trial":
                one = session.participant
                assert one and step.trial
                text = session.plan.conditions[session.next_condition].instructions or session.plan.trial.instructions
                button = self._button(*(("done", finish) if session.in_trial else ("start", start)), "yes")
                progress = self._phrase("part", number=step.trial, count=len(one.order)) if one.order[1:] else ""
                return self._reading(local(text) if text else self._phrase("ready"), button, progress)
            case "leaving":
                stay = self._button("carry_on", partial(setattr, session, "is_leaving", False), "yes")
                leave = self._button("delete", partial(session.withdraw, session.tally.current))
                return Screen(self._phrase("leaving"), (leave, stay))
            case "debrief":
                thanks = self._phrase("thanks", id=session.tally.current)
                if session.plan.debrief:
                    return Screen(thanks, document=(self._phrase("about"), local(session.plan.debrief)))
                return Screen(thanks, done=True)

    def display(self, screen: Screen, turn: int, problem: str) -> Display:
        session, entry = self._session, screen.entry
        may_leave = bool(session.participant) and not session.is_leaving
        return Display(
            visit=float(turn),
            turn=turn,
            caption=screen.caption,
            buttons=tuple(choice for choice, _ in screen.buttons),
            entry=entry and Entry(entry.field, entry.label, entry.text, problem),
            in_errand=may_leave or session.can_go_back,
            document=screen.document,
            done=screen.done,
            language=self.config.spoken[0],
            survey=Survey(
                screen.progress, screen.ends, screen.chosen, session.can_go_back, self._phrase("leave") * may_leave
            ),
        )

    def _consent(self, step: Step) -> Screen:
        """Agreeing is made to look no more expected than declining."""
        session, consent, config = self._session, self._session.plan.consent, self.config
        title, text, *statements = words = tuple(map(config.local, (consent.title, consent.text, *consent.statements)))
        buttons = (
            self._button("decline", session.decline),
            self._button("agree", lambda: session.agree(self._clock()[0], config.spoken[0], words)),
        )
        if step.kind == "statement":
            return Screen(statements[step.number], buttons)
        return Screen(self._phrase("read"), buttons, (title, text))

    def _question(self, step: Step) -> Screen:
        form = step.form
        assert form
        question, config, before = step.question, self.config, self._session.earlier_answer
        caption = config.local(question.text)
        progress = self._phrase("question", number=step.number + 1, count=len(form.question))
        skip = ((Choice(config.phrase("choice.skip"), "own"), partial(self._answer, None)),) * question.optional
        if question.kind in ("number", "text"):
            entry = Entry(question.kind, self._phrase("answer"), "" if before is None else str(before))
            return Screen(caption, skip, entry=entry, progress=progress, take=partial(self._typed, step))
        ends, choices = None, [Choice(config.local(one)) for one in question.choices]
        if question.kind == "scale":
            ends = config.local(question.low or form.low or ""), config.local(question.high or form.high or "")
            choices = [Choice(str(point + 1), "point") for point in range(form.points_of(question))]
        buttons = tuple((choice, partial(self._answer, number)) for number, choice in enumerate(choices, 1))
        chosen = before - 1 if isinstance(before, int) else None
        return Screen(caption, (*buttons, *skip), progress=progress, ends=ends, chosen=chosen)

    def _typed(self, step: Step, text: str) -> str:
        question = step.question
        if question.kind == "number" and not (text.isdecimal() and question.least <= int(text) <= question.most):
            return self._phrase("number", least=question.least, most=question.most)
        self._answer(int(text) if question.kind == "number" else text)
        return ""

    def _answer(self, value: int | str | None) -> None:
        self._session.answer(value, *self._clock())

    def _reading(self, text: str, button: tuple[Choice, Press], progress: str = "") -> Screen:
        if len(text) > LONGEST_CAPTION or "\n" in text:
            return Screen(self._phrase("read"), (button,), (self._phrase("instructions"), text), progress=progress)
        return Screen(text, (button,), progress=progress)

    def _button(self, phrase: str, press: Press, name: str = "") -> tuple[Choice, Press]:
        return Choice(self._phrase(phrase), name), press

    def _phrase(self, key: str, **values: object) -> str:
        return self.config.phrase(f"experiment.{key}", **values)
