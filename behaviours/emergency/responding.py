"""Alerting staff to an emergency, and advising whoever is in the lobby."""

from py_trees.common import Status

from behaviours.aggression.calming import KeepStill
from behaviours.commands.office import Alert
from behaviours.commands.robot import Ability
from behaviours.config import TreeConfig
from behaviours.desk import Desk
from behaviours.emergency.reports import ALERT_DUE, EMERGENCY, REPORT, Emergency, Report
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.leaves.stock import Speak
from behaviours.perceiving.robot import ROBOT, STOPPED
from knowledge.emergency.detection import Kind
from knowledge.reasons.facts import Fact

PROMPT_REPEATS = 10
"""After so many, the pause is this fraction of the time gone by, so that a prank at night sends some fifty mails."""
LASTS_S = 3600.0
"""An alert that cannot be sent for this long is dropped. Until it is acknowledged, its repeats take its place."""


def _phrase(config: TreeConfig, name: str, **values: str) -> str:
    return config.phrase(f"emergency.{name}", **values)


def directions(config: TreeConfig, *names: str) -> list[str]:
    """A sentence for each of these places that the site's settings describe."""
    places = {name: getattr(config.emergency, name) for name in names}
    return [_phrase(config, name, place=config.local(place).rstrip(". ")) for name, place in places.items() if place]


def advice(kinds: tuple[Kind, ...], config: TreeConfig) -> str:
    """Getting away comes first where staying is dangerous, and the telephone first otherwise."""
    settings = config.emergency
    call = _phrase(config, "call", number=settings.number) if settings.number else _phrase(config, "call_anyone")
    steps = [_phrase(config, kind) for kind in kinds]
    steps += directions(config, "way_out") if {"fire", "gas", "other"} & set(kinds) else []
    steps += directions(config, "defibrillator") if {"medical", "other"} & set(kinds) else []
    return " ".join([*steps, call] if kinds[0] in ("fire", "gas", "threat") else [call, *steps])


def progress(emergency: Emergency, config: TreeConfig) -> str:
    """What is known to have come of the alert. After a threat it is kept back, since it could provoke."""
    return "" if emergency.alert == "raised" or "threat" in emergency.kinds else _phrase(config, emergency.alert)


@condition
def is_report_unacknowledged(desk: Desk) -> Fact:
    """An emergency was reported or a fall seen, and no member of staff has said that they have seen it."""
    report = desk.board[REPORT]
    return Fact("fall reported" if report and report.quotes[0].seen else "emergency reported", report is not None)


class RaiseTheAlarm(Action):
    """Send staff an urgent alert that quotes the words: at once, with each new word, and again until acknowledged."""

    decision = "report emergency"

    def act(self) -> Status:
        alert = self._alert(self.board.present(REPORT))
        pause_s = max(self.desk.config.emergency.repeat_s, self.elapsed_s / PROMPT_REPEATS)
        if self.hold and (self.board[ALERT_DUE] or self.desk.t - self.hold.since >= pause_s):
            self.send(alert)
        self.board.clear(ALERT_DUE)
        return self.keep(alert)

    def _alert(self, report: Report) -> Alert:
        phrase, today = self.desk.phrase, self.desk.now.date()
        lines = [
            phrase(
                "fall_alert.seen" if quote.seen else "emergency_alert.report",
                time=quote.at.time() if quote.at.date() == today else quote.at,
                words=quote.words,
            )
            for quote in report.quotes
        ]
        text = "\n".join([*lines, phrase("emergency_alert.request")])
        return Alert(
            phrase(f"emergency_alert.{report.kinds[0]}"), text, True, report.subject, acknowledge=True, lasts_s=LASTS_S
        )


@condition
def is_emergency_under_way(desk: Desk) -> Fact:
    """One was reported lately, and has been neither ended by staff nor called a false alarm."""
    return Fact("emergency under way", desk.board[EMERGENCY] is not None)


@condition
def is_advice_due(desk: Desk) -> Fact:
    """The advice has not been given in full since someone last spoke."""
    return Fact("advice given", desk.board.present(EMERGENCY).advised, "is", False)


class Announce(Speak):
    """A resting robot can still speak, and in an emergency it does. A stopped one does not."""

    gives_way = False

    @property
    def is_silent(self) -> bool:
        robot = self.board[ROBOT]
        return self.board[STOPPED] or robot.head_touched or not robot.linked or Ability.SPEAK not in robot.abilities


class GiveAdvice(Announce):
    """Say what to do and whom to call. A new kind of report cuts it short."""

    decision = "give emergency advice"

    def words(self) -> str:
        config = self.desk.local_config
        return f"{advice(self.board.present(EMERGENCY).kinds, config)} {_phrase(config, 'false_alarm')}"

    def act(self) -> Status:
        emergency = self.board.present(EMERGENCY)
        if emergency.advising != emergency.kinds:
            self.desk.arbiter.release(self.index)
            self.board.amend(EMERGENCY, advising=emergency.kinds)
        if (status := super().act()) is Status.SUCCESS:
            self.board.amend(EMERGENCY, advised=True)
        return status


@condition
def is_there_progress(desk: Desk) -> Fact:
    """The alert has been delivered or acknowledged, and the lobby has not been told."""
    emergency = desk.board.present(EMERGENCY)
    is_new = emergency.alert != emergency.told and bool(progress(emergency, desk.config))
    return Fact("news of the alert", is_new)


class TellProgress(Announce):
    """Say that staff have been sent the alert, or have seen it."""

    decision = "pass on news of the alert"

    def begin(self) -> None:
        self.board.amend(EMERGENCY, told=self.board.present(EMERGENCY).alert)

    def words(self) -> str:
        return progress(self.board.present(EMERGENCY), self.desk.local_config)


class StandBy(KeepStill):
    """Hold every joint where it is, out of people's way."""

    decision = "stand by"
