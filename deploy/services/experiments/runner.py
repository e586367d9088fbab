"""An experiment on one start of the desk, which has at most one trial.

The next trial gets a new desk, with its own settings and with nothing left of this one. So going on to the next trial
and going on after a crash are the same thing.
"""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from behaviours.emergency.evacuation import EVACUATION
from behaviours.emergency.reports import EMERGENCY, REPORT, is_urgent
from behaviours.falls.checking import CASUALTY
from behaviours.kiosk.screens import OnScreen
from behaviours.languages.texts import own_name
from behaviours.leaves.stock import HALTED_BY
from behaviours.motion.moving import MoveBy
from behaviours.motion.trials import TRIAL, EndTrial, StartTrial
from behaviours.perceiving.robot import StaffStop
from behaviours.receiving.visit import Touched
from deploy.runtime.service import Background, Ticking
from deploy.services.experiments.conditions import Treatment
from deploy.services.experiments.data import Act, DataFolder, Status
from deploy.services.experiments.plan import Plan
from deploy.services.experiments.screens import Screen, Screens
from deploy.services.experiments.session import Session
from deploy.services.kiosk.display import Answered, Display
from deploy.services.kiosk.service import Kiosk
from deploy.services.trials import TrialWriter
from perception.percepts.base import Input
from perception.percepts.objects import CodeShown, Things
from perception.percepts.people import Cues, Gesture, People
from perception.percepts.speech import Heard, Meaning
from trees.engine.moment import Moment

GONE_AFTER_S = 3.0
NOTICE_S = 0.6
"""For the pages to learn that the desk is about to start again."""
_ALARMS = {key.name for key in (EMERGENCY, EVACUATION, CASUALTY)}
_OF_PEOPLE = Heard, Meaning, Gesture, Cues, CodeShown, Things, Touched, OnScreen


@dataclass(frozen=True)
class ExperimenterAct(Input):
    """It counts only at the turn that the console showed, so a second click does nothing."""

    act: Act
    turn: int


@dataclass(frozen=True)
class Withdraw(Input):
    participant: str


class Runner(Background):
    """Outside a trial the tree is shown nobody and hears only emergencies, so the robot rests and notes nothing."""

    def __init__(self, plan: Plan, treatments: Mapping[str, Treatment], data: DataFolder, *, stopped: bool) -> None:
        super().__init__()
        self._plan, self._treatments, self._data = plan, treatments, data
        self.session = Session(plan, data, self._store)
        self.site = treatments[self.session.next_condition].site
        self._files = TrialWriter(self.site, lambda trial, _: data.trial(trial.participant, trial.number))
        self.display: Display | None = None
        """None while the kiosk is the desk's."""
        self.status = Status()
        self.trouble: OSError | None = None
        self._inputs: list[Input] = [StaffStop()] * stopped
        self._board: Mapping[str, object] = {}
        self._t = self._shown_at = 0.0
        self._seen_at: float | None = None
        self._restart_at: float | None = None
        self._has_begun = self._is_spent = False
        self._problem, self._state = "", ""

    def meet(self, loop: Ticking) -> None:
        self._services, self._now = loop.services, loop.setup.now
        self._kiosks = [service for service in loop.services if isinstance(service, Kiosk)]
        self._screens = Screens(self.session, self.site.config, lambda: (self._now(self._t), self._t - self._shown_at))
        self._show()

    def intercept(self, t: float, inputs: list[Input]) -> list[Input]:
        self._t, passed = t, list[Input]()
        for message in inputs:
            match message:
                case Answered() | ExperimenterAct() | Withdraw():
                    self._obey(message)
                    self._show()
                case StartTrial() | MoveBy():
                    pass
                case _:
                    passed += [message] if self._is_trying or _ALARMS & self._board.keys() else _unseen(message)
        own, self._inputs = self._inputs, []
        return own + passed

    def follow(self, moment: Moment) -> None:
        self._board = moment.after.board
        if self._is_trying:
            self._store(partial(self._files.write, moment))
            self._time_trial(moment)
        if self._suits_next_trial or self._board.keys() & {*_ALARMS, REPORT.name}:
            self._restart_at = None
        elif self._restart_at is None:
            self._restart_at = moment.t + NOTICE_S
        self.finished = bool(self.trouble) or (self._restart_at is not None and moment.t >= self._restart_at)
        self._show()

    def close(self) -> None:
        super().close()
        with suppress(OSError):
            self._files.close()

    @property
    def _is_trying(self) -> bool:
        return self.session.in_trial and not self._is_spent

    @property
    def _suits_next_trial(self) -> bool:
        return not self._is_spent and self._treatments[self.session.next_condition].site is self.site

    @property
    def _hindrance(self) -> str:
        """Why no trial can start."""
        if not self._suits_next_trial:
            return "The desk starts afresh once the alarm is dealt with."
        if not all(service.ready for service in self._services):
            return "The robot and the camera are starting."
        return "The robot is out of service." if self._board.keys() & {HALTED_BY.name, *_ALARMS} else ""

    def _obey(self, message: Answered | ExperimenterAct | Withdraw) -> None:
        session = self.session
        if isinstance(message, Withdraw):
            if message.participant in session.everyone:
                session.withdraw(message.participant)
        elif message.turn == self.status.turn:
            if isinstance(message, Answered):
                self._take(message)
            elif act := self._acts().get(message.act):
                act()
        if self._has_begun and not self._is_spent and not session.in_trial:
            self._abandon()

    def _take(self, answer: Answered) -> None:
        session, screen, config = self.session, self._screen(), self._screens.config
        if answer.field == "button":
            for number, (_, press) in enumerate(screen.buttons):
                if answer.text == str(number):
                    press()
        elif screen.entry and answer.field == screen.entry.field:
            self._problem = screen.take(answer.text)
        elif answer.field == "back" and session.can_go_back:
            session.go_back()
        elif answer.field == "leave" and session.participant:
            session.is_leaving = True
        elif code := next((code for code in config.spoken if own_name(code) == answer.text), None):
            session.speak(code)

    def _acts(self) -> dict[Act, Callable[[], None]]:
        session, kind = self.session, self.session.step.kind
        if self._restart_at is not None:
            return {}
        if self._is_trying:
            return {"End the trial": self._finish, "Repeat the trial": self._abandon, "End early": self._end_early}
        if kind in ("waiting", "debrief"):
            return {} if session.is_full else {"Next participant": session.welcome}
        if kind in ("consent", "statement"):
            return {"Cancel": session.send_away}
        if kind == "trial" and not self._hindrance:
            return {"Start the trial": self._start, "End early": self._end_early}
        return {"End early": self._end_early}

    def _start(self) -> None:
        one, name, settings = self.session.participant, self.session.next_condition, self._plan.trial
        assert one
        method = self._treatments[name].method
        self.session.begin_trial(self._now(self._t))
        self._has_begun = True
        self._inputs.append(StartTrial(one.id, method, settings.freeze, settings.reset, name, one.trials_done + 1))

    def _finish(self) -> None:
        self._inputs.append(EndTrial())

    def _abandon(self) -> None:
        """It stays marked as under way, so it is set aside as after a crash."""
        self._is_spent = True
        self._finish()

    def _end_early(self) -> None:
        if self._is_trying:
            self._abandon()
        self.session.end_early()

    def _time_trial(self, moment: Moment) -> None:
        settings, t = self._plan.trial, moment.t
        if trial := moment.after.board.get(TRIAL.name):
            self._seen_at = t if moment.people else self._seen_at
            has_left = settings.ends == "on leaving" and self._seen_at is not None and t - self._seen_at >= GONE_AFTER_S
            if has_left or (settings.seconds and t - trial.began >= settings.seconds - 0.06):
                self._finish()
        elif TRIAL.name in moment.before.board:
            self._is_spent = True
            self.session.end_trial()

    def _screen(self) -> Screen:
        step = self.session.step
        is_held = step.kind == "trial" and not self._is_trying and self._hindrance
        if is_held or self._restart_at is not None:
            return self._screens.pause()
        return self._screens.of(step, self._start, self._finish)

    def _show(self) -> None:
        session, step, one = self.session, self.session.step, self.session.participant
        where = step.kind, step.number, one and (one.id, one.step, one.interrupted), session.tally.declined
        is_alarm = bool(_ALARMS & self._board.keys())
        phase = is_alarm, self._is_trying, self._restart_at is None, step.kind == "trial" and self._hindrance
        turn = zlib.crc32(repr((where, phase, session.language)).encode())
        if turn != self.status.turn:
            self._shown_at, self._problem = self._t, ""
        address = "".join(kiosk.address for kiosk in self._kiosks)
        if self._state == (state := repr((turn, self._problem, session.tally, address))):
            return
        self._state = state
        is_desks = is_alarm or (self._is_trying and self._plan.trial.ends != "by button")
        self.display = None if is_desks else self._screens.display(self._screen(), turn, self._problem)
        for kiosk in self._kiosks:
            kiosk.cover(self.display)
        self.status = Status(self._doing(), turn, tuple(self._acts()), address)
        self._store(partial(self._data.save, self.status))

    def _doing(self) -> str:
        session, step, one = self.session, self.session.step, self.session.participant
        if self._restart_at is not None:
            return "Starting the desk afresh."
        if not one or step.kind == "debrief":
            if step.kind in ("consent", "statement"):
                return "The kiosk is asking for consent. Nothing is kept until it is given."
            gone = {"declined": "They declined. Nothing was kept. ", "withdrawn": "Their data has been deleted. "}
            last = f"{one.id} has finished. " if one else gone.get(session.tally.farewell, "")
            full = f"All {self._plan.participants} participants are done."
            return last + (full if session.is_full else "Ready for the next participant.")
        if step.kind == "trial":
            state = "It is running." if self._is_trying else self._hindrance or "The kiosk shows its instructions."
            return f"{one.id}, trial {step.trial} of {len(one.order)}: {session.next_condition}. {state}"
        if step.form:
            return f"{one.id} is answering {step.form.name}: question {step.number + 1} of {len(step.form.question)}."
        return f"{one.id} is being asked whether they mean to withdraw."

    def _store(self, job: Callable[[], None]) -> None:
        """An experiment does not go on while its answers are being lost."""

        def attempt() -> None:
            try:
                job()
            except OSError as error:
                self.trouble = self.trouble or error

        self.later(attempt)


def _unseen(message: Input) -> Iterator[Input]:
    """What the tree gets of it outside a trial."""
    if isinstance(message, People):
        yield People(message.t, ())
    elif is_urgent(message):
        yield from (message.heard, message) if isinstance(message, Meaning) else (message,)
    elif not isinstance(message, _OF_PEOPLE):
        yield message
