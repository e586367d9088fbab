"""What the kiosk shows, worked out from the ticks. It holds nothing of a visit once that is over."""

from dataclasses import dataclass, replace
from typing import get_args

from behaviours.desk import LANGUAGE
from behaviours.emergency.evacuation import EVACUATION, Evacuation, way_out
from behaviours.emergency.reports import EMERGENCY, REPORT, Emergency
from behaviours.emergency.responding import advice, progress
from behaviours.imitation.lesson import LESSON
from behaviours.imitation.lesson import choices as lesson_choices
from behaviours.languages.texts import versions_of
from behaviours.receiving.screen import screen, topic_called
from behaviours.receiving.visit import VISIT, Visit
from deploy.office.settings import OfficeSettings
from deploy.site.folder import Site
from knowledge.emergency.detection import Kind
from knowledge.receiving.directory import Match
from perception.percepts.speech import Heard
from trees.engine.moment import Moment

ASIDE_S = 20.0
"""How long words stay up that were said with no visit under way, such as news of a host."""
MOST_LINES = 4


@dataclass(frozen=True)
class Display:
    visit: float | None = None
    """When it began. The page forgets what was typed whenever this changes."""
    turn: int = 0
    """Changes with the question, so that a late tap cannot answer one that it did not see."""
    caption: str = ""
    note: str = ""
    choices: tuple[str, ...] = ()
    wants_text: bool = False
    emergency: bool = False
    report: str = ""
    """The subject of the alert that staff have yet to acknowledge."""
    language: str = ""
    """The code of that in which the page is worded."""
    aside: str = ""
    """Emergency advice again in the site's first language, for everyone else in the lobby."""


class Captioner:
    def __init__(self, site: Site) -> None:
        self._first, self._notes = site.config, site.table(OfficeSettings).notes
        self._config = self._first
        """In the visitor's language."""
        self._visit: Visit | None = None
        self._emergency: Emergency | None = None
        self._evacuation: Evacuation | None = None
        self._said: list[str] = []
        self._said_at = 0.0
        self._for_teacher: tuple[str, ...] = ()
        self.display = self._shown(0)

    def follow(self, moment: Moment) -> bool:
        """Whether the display has changed."""
        last, was, self._emergency = self.display, self._emergency, moment.after.board.get(EMERGENCY.name)
        held = moment.after.board.get(LANGUAGE.name)
        if (language := held.code if held else self._first.spoken[0]) != last.language:
            self._config, self._said = self._first.in_language(language), []
            self._visit = moment.after.board.get(VISIT.name)
            self.display = self._shown(last.turn + 1)
        if (evacuation := moment.after.board.get(EVACUATION.name)) != self._evacuation:
            self._evacuation, self._said, self._visit = evacuation, [], None
            self.display = self._shown(last.turn + 1)
        elif self._emergency is None and was is None:
            self._follow_visit(moment)
        elif self._emergency is not was:
            self._said, self._visit = [], moment.after.board.get(VISIT.name)
            self.display = self._shown(last.turn + (self._emergency is None or was is None))
        if (
            subject := report.subject if (report := moment.after.board.get(REPORT.name)) else ""
        ) != self.display.report:
            self.display = replace(self.display, report=subject)
        return self.display is not last and self.display != last

    def _follow_visit(self, moment: Moment) -> None:
        before, visit = self._visit, moment.after.board.get(VISIT.name)
        expired = bool(self._said) and visit is None and moment.t - self._said_at > ASIDE_S
        answered = any(isinstance(message, Heard) for message in moment.inputs)
        for_teacher = () if visit else lesson_choices(moment.after.board.get(LESSON.name), self._config)
        lesson_moved, self._for_teacher = for_teacher != self._for_teacher, for_teacher
        if visit is before and not (moment.said or expired or answered or lesson_moved):
            return
        if expired or (answered and visit) or (before and before.began_at) != (visit and visit.began_at):
            self._said = []
        if moment.said and (visit or not before):
            self._said = [*dict.fromkeys([*self._said, *moment.said])][-MOST_LINES:]
            self._said_at = moment.t
        self._visit = visit
        self.display = self._shown(self.display.turn + (lesson_moved or _asked(visit) != _asked(before)))

    def _shown(self, turn: int) -> Display:
        return replace(self._worded(turn), language=self._config.spoken[0])

    def _worded(self, turn: int) -> Display:
        if self._evacuation:
            return self._way_out(self._evacuation, turn)
        if self._emergency:
            return self._advice(self._emergency, turn)
        visit = self._visit
        shown = screen(visit, self._config)
        if visit is None:
            return Display(None, turn, " ".join(self._said) or shown.prompt, "", (*self._for_teacher, *shown.choices))
        caption = " ".join([*(line for line in visit.lines if line not in self._said), *self._said])
        topic = topic_called(self._config, shown.topic) if shown.topic else None
        titles = (topic.title, *versions_of(topic.title).values()) if topic else ()
        note = next((self._notes[title] for title in titles if title in self._notes), None)
        settled = visit.question == "confirm" and (visit.confirmed or not isinstance(visit.finding, Match))
        choices = () if settled else shown.choices
        secret = self._config.local(note.get_secret_value()) if note else ""
        return Display(visit.began_at, turn, caption, secret, choices, shown.wants_text)

    def _way_out(self, evacuation: Evacuation, turn: int) -> Display:
        """In all of the site's languages at once, with the advice for anything that has been reported."""
        texts, emergency = way_out(evacuation, self._emergency, self._first), self._emergency
        caption = texts.pop(self._config.spoken[0], "")
        note = advice(emergency.kinds, self._config) if emergency else ""
        return Display(None, turn, caption, note, emergency=True, aside=" ".join(texts.values()))

    def _advice(self, emergency: Emergency, turn: int) -> Display:
        """It stays up for as long as the emergency lasts. After the plain button, it asks which kind."""
        kinds = [kind for kind in get_args(Kind) if kind != "other"] if emergency.kinds == ("other",) else []
        choices = tuple(self._config.phrases[f"emergency_button.{kind}"] for kind in (*kinds, "false_alarm"))
        words, news = advice(emergency.kinds, self._config), progress(emergency, self._config)
        aside = "" if self._config is self._first else advice(emergency.kinds, self._first)
        return Display(None, turn, words, news, choices, emergency=True, aside=aside)


def _asked(visit: Visit | None) -> object:
    return visit and (visit.began_at, visit.question, visit.finding)
