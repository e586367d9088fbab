"""What a visitor can do next, in the site's words: for the kiosk to show, and for a recogniser to expect."""

from collections.abc import Callable
from dataclasses import dataclass

from behaviours.config import TreeConfig, listed
from behaviours.receiving.settings import Topic
from behaviours.receiving.visit import QUESTIONS, Visit
from knowledge.receiving.directory import Namesakes
from perception.text import fold

LABELS = {
    "leaving": "sign_out",
    "help": "human",
    "my_room": "my_meeting",
    "wrong_name": "no.name",
    "wrong_host": "no.host",
    "accepting": "yes",
    "declining": "no",
}
"""The interpreter's label for a name in the phrases' `[choice]` and `[words]`, where the two differ."""
_BUTTONS = {"sign_out": "leaving", "human": "help"}
_WITH_TOPICS = (None, "opening", "more")


def cues(config: TreeConfig, kind: str) -> list[str]:
    """The ways of saying it that a recogniser expects: the usual ones, the site's own, and the button's."""
    usual, own, label = (config.phrases.get(f"{table}.{kind}", "") for table in ("listen", "words", "choice"))
    return [one.strip() for one in (*usual.split(";"), *listed(own), label) if fold(one)]


def topic_called(config: TreeConfig, name: str) -> Topic | None:
    """By its title or, as a calendar may name a room, by a part of that or any of its words."""
    topics, given = config.reception.topics, set(fold(name).split())

    def having(test: Callable[[set[str]], bool]) -> list[Topic]:
        return [one for one in topics if any(fold(x) and test(set(fold(x).split())) for x in (one.title, *one.words))]

    if exact := [topic for topic in topics if topic.title == name]:
        return exact[0]
    found = (having(given.__eq__) or having(given.__ge__) or having(given.__le__)) if given else []
    return found[0] if len(found) == 1 else None


@dataclass(frozen=True)
class Screen:
    prompt: str
    """All that this visitor has been told since their last answer."""
    choices: tuple[str, ...]
    """Labels. The one that is chosen comes back as `Heard`."""
    wants_text: bool = False
    topic: str | None = None
    """The title of the answer in the prompt, under which the site may keep a note to show with it."""


def _options(visit: Visit | None, config: TreeConfig) -> list[str]:
    """Those that the open question has named."""
    if visit and visit.question == "which":
        return [
            config.local(topic.title)
            if (topic := topic_called(config, one.topic))
            else config.phrase(f"choice.{_BUTTONS.get(one.intent, one.intent)}")
            for one in visit.readings
        ]
    if visit and visit.question == "which_host" and isinstance(visit.finding, Namesakes):
        return list(visit.finding.departments)
    return []


def screen(visit: Visit | None, config: TreeConfig) -> Screen:
    question = visit.question if visit else None
    kinds = QUESTIONS[question].choices
    if visit and question == "more":
        kinds = (*kinds, "group" if visit.checked_in else "check_in")
    choices = [*_options(visit, config), *(config.phrases[f"choice.{kind}"] for kind in kinds)]
    choices += [
        config.local(topic.title) for topic in config.reception.topics if topic.button and question in _WITH_TOPICS
    ]
    if visit is None:
        return Screen(config.phrase("choice.prompt"), tuple(choices))
    return Screen(" ".join(visit.lines), tuple(choices), QUESTIONS[question].wants_text, visit.shown)


def expected(visit: Visit | None, config: TreeConfig) -> tuple[str, ...]:
    """Lower-case phrases, with the blanks {visitor}, {host}, {letters} and {digits} left for the recogniser."""
    question = visit.question if visit else None
    kinds = {*QUESTIONS[question].choices, *(("help", "cancel", "repeat") if visit else ())}
    kinds |= {"yes", "no", "group", "finished"} if question in ("more", "companion", "offer") else set()
    kinds |= {"check_in", "leaving", "delivery", "staff", "yes", "no"} if question == "which" else set()
    phrases = [cue for kind in sorted(kinds) for cue in cues(config, kind)]
    phrases += [
        phrase for kind in QUESTIONS[question].sentences for phrase in config.phrases[f"listen.{kind}"].split(";")
    ]
    phrases += listed(config.phrases["news.ordinals"]) if question in ("which", "which_host") else []
    words = [word for topic in config.reception.topics for word in (config.local(topic.title), *topic.words)]
    forms = config.phrases["listen.topic"].split(";")
    phrases += [form.replace("{topic}", word) for form in forms for word in words if question in _WITH_TOPICS]
    return tuple(dict.fromkeys(phrase.strip().lower() for phrase in phrases))
