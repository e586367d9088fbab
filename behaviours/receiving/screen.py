"""What a visitor can do next, in the site's words, for the kiosk to show."""

from collections.abc import Callable
from dataclasses import dataclass

from behaviours.config import TreeConfig
from behaviours.languages.texts import versions_of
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


def topic_called(config: TreeConfig, name: str) -> Topic | None:
    """By its title or, as a calendar may name a room, by a part of that or any of its words."""
    topics, given = config.reception.topics, set(fold(name).split())

    def having(test: Callable[[set[str]], bool]) -> list[Topic]:
        names = ((one, (one.title, *versions_of(one.title).values(), *one.words)) for one in topics)
        return [one for one, its in names if any(fold(x) and test(set(fold(x).split())) for x in its)]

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
