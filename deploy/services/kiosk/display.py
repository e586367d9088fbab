"""What each screen of the kiosk shows, worked out from the ticks. It holds nothing of a visit once that is over."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import get_args

from behaviours.desk import LANGUAGE
from behaviours.emergency.evacuation import EVACUATION, Evacuation, way_out
from behaviours.emergency.reports import EMERGENCY, REPORT, Emergency
from behaviours.emergency.responding import advice, progress
from behaviours.explanations.answering import Explanation
from behaviours.falls.checking import CASUALTY, Casualty, question
from behaviours.imitation.lesson import LESSON
from behaviours.imitation.lesson import choices as lesson_choices
from behaviours.kiosk.screens import SCREENS, board_of
from behaviours.languages.texts import versions_of
from behaviours.receiving.screen import Choice, Entry, screen, topic_called
from behaviours.receiving.visit import DONE_SHOWN_S, VISIT, Visit
from behaviours.revision import REVISED, SettingsRevised, revised
from deploy.office.settings import OfficeSettings
from deploy.site.folder import Site, open_site
from knowledge.emergency.detection import Kind
from knowledge.receiving.directory import Match
from perception.errors import InputError
from perception.percepts.base import Input
from perception.percepts.objects import CodeShown
from perception.percepts.speech import Heard
from trees.engine.moment import Moment

ASIDE_S = 20.0
"""How long words stay up that were said with no visit under way, such as news of a host."""
MOST_LINES = 4
_UNUSED = "-"
"""No page can pick this name."""


@dataclass(frozen=True)
class Survey:
    """What a screen of an experiment has besides."""

    progress: str = ""
    ends: tuple[str, str] | None = None
    """The words at either end of a rating scale."""
    chosen: int | None = None
    """The button that was pressed before Back."""
    goes_back: bool = False
    leave: str = ""
    """The label of the button for withdrawing, if that is offered."""


@dataclass(frozen=True)
class Answered(Input):
    """To a screen of an experiment, which takes it before the tree can."""

    turn: int
    field: str
    """The entry's, or "button" with the button's number as the text, or "back", "leave" or "language"."""
    text: str


@dataclass(frozen=True)
class Display:
    visit: float | None = None
    """When it began. The page forgets what was typed whenever this changes."""
    turn: int = 0
    """Changes with the question, so that a late tap cannot answer one that it did not see."""
    caption: str = ""
    note: str = ""
    buttons: tuple[Choice, ...] = ()
    entry: Entry | None = None
    in_errand: bool = False
    """Back and Cancel are offered."""
    document: tuple[str, str] | None = None
    """The title and the text of an agreement."""
    done: bool = False
    """The caption says that an errand is done."""
    closes_in_s: int | None = None
    """The form is hidden behind a warning, and will then be cleared."""
    emergency: bool = False
    report: str = ""
    """The subject of the alert that staff have yet to acknowledge."""
    language: str = ""
    """The code of that in which the page is worded."""
    asides: tuple[tuple[str, str], ...] = ()
    """Emergency advice again for everyone else in the lobby, each with the code of its language."""
    survey: Survey | None = None

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(button.label for button in self.buttons)


@dataclass(frozen=True)
class Displays:
    desk: Display = Display()
    """For the robot's own screen."""
    unused: Display = Display()
    """For any other that has no conversation."""
    others: dict[str, Display] = field(default_factory=dict)

    def of(self, name: str) -> Display:
        return self.others.get(name, self.unused) if name else self.desk


@dataclass(frozen=True)
class _Scene:
    """All that a display is worked out from."""

    language: str
    visit: Visit | None = None
    said: tuple[str, ...] = ()
    extra: tuple[Choice, ...] = ()
    """A teacher's answers, or questions that may follow an explanation."""
    closes_in_s: int | None = None
    is_read: bool = False
    """They have had time to read their check-in, though they may still be talking to the robot."""
    emergency: Emergency | None = None
    evacuation: Evacuation | None = None
    report: str = ""
    casualty: Casualty | None = None

    @property
    def question(self) -> object:
        if self.casualty:
            return self.language, self.casualty.fall
        if self.emergency or self.evacuation:
            return self.language, self.evacuation is not None
        asked = self.visit and (self.visit.began_at, self.visit.question, self.visit.finding, len(self.visit.details))
        return self.language, asked, self.extra


class Captioner:
    """For one screen. That with no name is the robot's own, and also shows all that the robot says."""

    def __init__(self, site: Site, name: str = "") -> None:
        self._first, self._notes, self._name = site.config, site.table(OfficeSettings).notes, name
        self._folder = site.folder
        self._revision: SettingsRevised | None = None
        self._config = self._first
        """In the visitor's language."""
        self._scene = _Scene(self._first.spoken[0])
        self._said_at = 0.0
        self._follow_ups: tuple[str, ...] = ()
        self.display = self._shown(self._scene, 0)

    def follow(self, moment: Moment) -> bool:
        """Whether the display has changed."""
        before, last = self._scene, self.display
        if is_revised := (revision := moment.after.board.get(REVISED.name)) is not self._revision:
            self._revision, self._first = revision, revised(self._first, moment.after.board)
            self._config = self._first
            # A note moves with a renamed topic. It is a secret, so the recorded revision cannot carry it.
            with suppress(InputError):
                self._notes = {**self._notes, **open_site(self._folder, extended=False).table(OfficeSettings).notes}
        self._scene = scene = self._scene_of(moment)
        if scene != before or is_revised:
            self.display = self._shown(scene, last.turn if scene.question == before.question else moment.tick + 1)
        return self.display is not last and self.display != last

    def _scene_of(self, moment: Moment) -> _Scene:
        shared, own, t = moment.after.board, board_of(self._name, moment.after.board), moment.t
        emergency, evacuation, visit = shared.get(EMERGENCY.name), shared.get(EVACUATION.name), own.get(VISIT.name)
        held = (shared if emergency else own).get(LANGUAGE.name)
        is_over = bool(visit and not emergency and ((visit.finished and visit.typing) or visit.is_cleared(t)))
        language = held.code if held and not is_over else self._first.spoken[0]
        if language != self._config.spoken[0]:
            self._config = self._first.in_language(language)
        report = shared[REPORT.name].subject if REPORT.name in shared else ""
        casualty = None if self._name or emergency or evacuation else shared.get(CASUALTY.name)
        if casualty and casualty.answer != "all right":
            return _Scene(language, report=report, casualty=casualty)
        if emergency or evacuation or is_over:
            self._follow_ups = ()
            return _Scene(language, emergency=emergency, evacuation=evacuation, report=report)
        said, extra = ((), ()) if self._name else self._robots_words(moment, visit, language)
        if visit is None:
            return _Scene(language, None, said, extra, report=report)
        closes_in_s = None if visit.closes_at is None else max(0, math.ceil(visit.closes_at - t))
        is_read = visit.question == "more" and visit.asked_at is not None and t - visit.asked_at >= DONE_SHOWN_S
        return _Scene(language, visit, said, extra, closes_in_s, is_read and not visit.clears_at, report=report)

    def _robots_words(
        self, moment: Moment, visit: Visit | None, language: str
    ) -> tuple[tuple[str, ...], tuple[Choice, ...]]:
        before, said = self._scene.visit, self._scene.said
        is_answered = any(isinstance(message, Heard | CodeShown) for message in moment.inputs)
        has_expired = bool(said) and visit is None and moment.t - self._said_at > ASIDE_S
        is_another = (before and before.began_at) != (visit and visit.began_at) or language != self._scene.language
        if has_expired or is_another or (is_answered and visit):
            said = ()
        if has_expired or is_another or is_answered:
            self._follow_ups = ()
        if moment.said and (visit or VISIT.name not in moment.before.board):
            said, self._said_at = tuple(dict.fromkeys((*said, *moment.said)))[-MOST_LINES:], moment.t
        for explanation in (message for message in moment.inputs if isinstance(message, Explanation)):
            self._follow_ups = explanation.follow_ups
        for_teacher = () if visit else lesson_choices(moment.after.board.get(LESSON.name), self._config)
        return said, (*map(Choice, for_teacher), *(Choice(one, "topic") for one in self._follow_ups))

    def _shown(self, scene: _Scene, turn: int) -> Display:
        if scene.evacuation:
            display = self._way_out(scene.evacuation, scene.emergency)
        elif scene.emergency:
            display = self._advice(scene.emergency)
        elif scene.casualty:
            answers = tuple(Choice(self._config.phrase(f"fall.{name}")) for name in ("all_right", "help"))
            display = Display(caption=question(scene.casualty, self._config.phrase), buttons=answers)
        elif scene.visit:
            display = self._form(scene, scene.visit)
        else:
            caption = " ".join(scene.said) or self._config.phrase("choice.prompt")
            display = Display(caption=caption, buttons=(*scene.extra, *screen(None, self._config).choices))
        return replace(display, turn=turn, language=scene.language, report=scene.report)

    def _form(self, scene: _Scene, visit: Visit) -> Display:
        config, shown = self._config, screen(visit, self._config)
        if scene.closes_in_s is not None:
            return Display(visit.began_at, entry=shown.entry, closes_in_s=scene.closes_in_s)
        lines = [*(line for line in visit.lines if line not in scene.said), *scene.said]
        if scene.is_read:
            lines = [line for line in lines if not line.startswith(config.phrase("visit.checked_in"))]
        beside = shown.entry.problem if shown.entry else config.phrase("ask.more") if visit.clears_at else ""
        caption = " ".join(line for line in lines if line != beside)
        settled = visit.question == "confirm" and (visit.confirmed or not isinstance(visit.finding, Match))
        agreement = config.reception.agreement if visit.question == "agreement" else None
        return Display(
            visit.began_at,
            caption=caption or (config.phrase("choice.prompt") if scene.is_read else ""),
            note=self._note(visit.shown),
            buttons=() if settled else (*scene.extra, *shown.choices),
            entry=shown.entry,
            in_errand=shown.in_errand and not settled,
            document=(config.local(agreement.title), config.local(agreement.text)) if agreement else None,
            done=visit.clears_at is not None and visit.question == "more",
        )

    def _note(self, title: str | None) -> str:
        topic = topic_called(self._config, title) if title else None
        titles = (topic.title, *versions_of(topic.title).values()) if topic else ()
        note = next((self._notes[title] for title in titles if title in self._notes), None)
        return self._config.local(note.get_secret_value()) if note else ""

    def _way_out(self, evacuation: Evacuation, emergency: Emergency | None) -> Display:
        """In all of the site's languages at once, with the advice for anything that has been reported."""
        texts = way_out(evacuation, emergency, self._first)
        caption = texts.pop(self._config.spoken[0], "")
        note = advice(emergency.kinds, self._config) if emergency else ""
        return Display(caption=caption, note=note, emergency=True, asides=tuple(texts.items()))

    def _advice(self, emergency: Emergency) -> Display:
        """It stays up for as long as the emergency lasts. After the plain button, it asks which kind."""
        config, first = self._config, self._first
        kinds = [kind for kind in get_args(Kind) if kind != "other"] if emergency.kinds == ("other",) else []
        return Display(
            caption=advice(emergency.kinds, config),
            note=progress(emergency, config),
            buttons=tuple(Choice(config.phrases[f"emergency_button.{kind}"]) for kind in (*kinds, "false_alarm")),
            emergency=True,
            asides=() if config is first else ((first.spoken[0], advice(emergency.kinds, first)),),
        )


class Captioners:
    """One for each screen that has a conversation, and one for all the rest."""

    def __init__(self, site: Site) -> None:
        self._site, self._by_name = site, {name: Captioner(site, name) for name in ("", _UNUSED)}

    @property
    def displays(self) -> Displays:
        shown = {name: one.display for name, one in self._by_name.items()}
        return Displays(shown.pop(""), shown.pop(_UNUSED), shown)

    def follow(self, moment: Moment) -> bool:
        """Whether any display has changed."""
        before, names = self._by_name, ("", _UNUSED, *moment.after.board.get(SCREENS.name, ()))
        self._by_name = {name: before.get(name) or Captioner(self._site, name) for name in names}
        changes = [one.follow(moment) for one in self._by_name.values()]
        return any(changes) or before.keys() != self._by_name.keys()
