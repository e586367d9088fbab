"""Taking participant after participant through an experiment: where each stands, and what moves them on."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from typing import Any, Literal

from deploy.services.experiments.conditions import order_of
from deploy.services.experiments.data import Answer, DataFolder, Participant
from deploy.services.experiments.plan import Plan, Question, Questionnaire


@dataclass(frozen=True)
class Step:
    kind: Literal["waiting", "consent", "statement", "introduction", "question", "trial", "debrief", "leaving"]
    trial: int | None = None
    form: Questionnaire | None = None
    number: int = 0
    """Of the question or the statement, from 0."""

    @property
    def question(self) -> Question:
        assert self.form
        return self.form.question[self.number]


def steps_of(plan: Plan, trials: int) -> list[Step]:
    """From when they have consented."""

    def asking(when: str, trial: int | None = None) -> list[Step]:
        steps = []
        for form in plan.asked(when):
            steps += [Step("introduction", trial, form)] * bool(form.instructions)
            steps += [Step("question", trial, form, number) for number in range(len(form.question))]
        return steps

    rounds = (step for n in range(1, trials + 1) for step in (Step("trial", n), *asking("after each trial", n)))
    return [*asking("before"), *rounds, *asking("after"), Step("debrief")]


class Session:
    """It writes through `store`, which runs jobs in order. Nothing is written of anyone who has not consented."""

    def __init__(self, plan: Plan, data: DataFolder, store: Callable[[Callable[[], None]], None]) -> None:
        self.plan, self._data, self._store = plan, data, store
        self.everyone = {one.id: one for one in data.participants()}
        self.tally = data.tally()
        self.language = self.participant.language if self.participant else ""
        self.is_leaving = False
        """They are being asked whether they mean to withdraw."""
        self._consenting: int | None = None
        self._order_of = cache(partial(order_of, plan))
        self._steps = steps_of(plan, len(self._order_of(0)))

    @property
    def participant(self) -> Participant | None:
        return self.everyone.get(self.tally.current)

    @property
    def step(self) -> Step:
        if self._consenting is not None:
            return Step("statement", number=self._consenting - 1) if self._consenting else Step("consent")
        if not (one := self.participant):
            return Step("waiting")
        if self.is_leaving:
            return Step("leaving")
        return self._steps[one.step if one.status == "under way" else -1]

    @property
    def in_trial(self) -> bool:
        return bool(self.participant and self.participant.in_trial)

    @property
    def free_slot(self) -> int:
        """Someone who withdraws or ends early gives their order to the next, which keeps the design balanced."""
        taken = {one.slot for one in self.everyone.values() if one.status != "ended early"}
        return next(slot for slot in itertools.count() if slot not in taken)

    @property
    def is_full(self) -> bool:
        return self.free_slot >= self.plan.participants

    @property
    def next_condition(self) -> str:
        """That of the trial under way, or of the next that anyone will have."""
        one = self.participant
        if one and one.status == "under way" and one.trials_done < len(one.order):
            return one.order[one.trials_done]
        return self._order_of(self.free_slot)[0]

    @property
    def can_go_back(self) -> bool:
        """Never into a trial, or across one."""
        one = self.participant
        if not one or self.step.kind not in ("introduction", "question"):
            return bool(self._consenting)
        return one.step > 0 and self._steps[one.step - 1].kind != "trial"

    @property
    def earlier_answer(self) -> int | str | None:
        assert self.participant
        return next((one.value for one in self.participant.answers if self._is_asked(one)), None)

    def welcome(self) -> None:
        self._note(current="", farewell="")
        self._consenting, self.language, self.is_leaving = 0, "", False

    def send_away(self) -> None:
        """Nobody had come after all."""
        self._consenting = None

    def decline(self) -> None:
        self._consenting = None
        self._note(declined=self.tally.declined + 1, farewell="declined")

    def agree(self, now: datetime, language: str, words: tuple[str, ...]) -> None:
        assert self._consenting is not None
        self._consenting += 1
        if self._consenting > len(self.plan.consent.statements):
            number = 1 + max([self.tally.issued, *(int(id_[1:]) for id_ in self.everyone)])
            id_, slot, self._consenting = f"P{number:02}", self.free_slot, None
            self._note(issued=number, current=id_)
            self._keep(Participant(id_, slot, self._order_of(slot), language, now, words))

    def speak(self, language: str) -> None:
        self.language = language
        if self.participant:
            self._amend(language=language)

    def answer(self, value: int | str | None, now: datetime, seconds: float) -> None:
        step, one = self.step, self.participant
        assert one and step.form
        given = Answer(step.trial, step.form.name, step.question.name, value, now, round(seconds, 1))
        self.advance(answers=(*(other for other in one.answers if not self._is_asked(other)), given))

    def advance(self, **changes: Any) -> None:
        assert self.participant
        step = self.participant.step + 1
        self._amend(step=step, status="complete" if step == len(self._steps) - 1 else "under way", **changes)

    def go_back(self) -> None:
        if self._consenting:
            self._consenting -= 1
        elif self.participant:
            self._amend(step=self.participant.step - 1)

    def begin_trial(self, now: datetime) -> None:
        one = self.participant
        assert one
        self._amend(in_trial=True, trials_began=(*one.trials_began[: one.trials_done], now))

    def end_trial(self) -> None:
        assert self.participant
        self.is_leaving = False
        self.advance(in_trial=False, trials_done=self.participant.trials_done + 1)
        self._store(partial(self._data.keep_recording, self.participant.id))

    def end_early(self) -> None:
        self.is_leaving = False
        self._amend(status="ended early")

    def withdraw(self, id_: str) -> None:
        del self.everyone[id_]
        self._store(partial(self._data.erase, id_))
        is_here = id_ == self.tally.current
        self.is_leaving &= not is_here
        self._note(withdrawn=self.tally.withdrawn + 1, **({"current": "", "farewell": "withdrawn"} if is_here else {}))

    def _is_asked(self, answer: Answer) -> bool:
        step = self.step
        assert step.form
        return (answer.trial, answer.questionnaire, answer.question) == (step.trial, step.form.name, step.question.name)

    def _amend(self, **changes: Any) -> None:
        assert self.participant
        self._keep(replace(self.participant, **changes))

    def _keep(self, participant: Participant) -> None:
        self.everyone[participant.id] = participant
        self._store(partial(self._data.save, participant))

    def _note(self, **changes: Any) -> None:
        self.tally = replace(self.tally, **changes)
        self._store(partial(self._data.save, self.tally))
