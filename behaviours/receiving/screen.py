"""What a visitor can do next, in the site's words, for the kiosk to show."""

from collections.abc import Callable
from dataclasses import dataclass

from behaviours.config import TreeConfig
from behaviours.languages.texts import versions_of
from behaviours.receiving.details import label_of, next_field
from behaviours.receiving.settings import Topic
from behaviours.receiving.visit import OPEN_QUESTIONS, QUESTIONS, Visit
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
    "accept": "yes",
    "decline": "no",
}
"""The interpreter's label for a name in the phrases' `[choice]` and `[words]`, where the two differ."""
_BUTTONS = {"sign_out": "leaving", "human": "help"}
_WITH_TOPICS = (None, "opening", "more")
_PROBLEMS = ("unknown_host", "unknown_code", "unknown_leaver", "required")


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
class Choice:
    label: str
    """It comes back as `Heard`."""
    name: str = ""
    """As in the phrases' `[choice]`, or "topic" or "kind". Empty for any other."""


@dataclass(frozen=True)
class Entry:
    """The field that answers the open question."""

    field: str
    """As in `Heard.field`."""
    label: str
    text: str = ""
    """What it held before."""
    problem: str = ""


@dataclass(frozen=True)
class Screen:
    choices: tuple[Choice, ...]
    entry: Entry | None = None
    in_errand: bool = False
    """There is a step to go back to, and something to cancel."""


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


def _buttons(visit: Visit, config: TreeConfig) -> tuple[str, ...]:
    names = QUESTIONS[visit.question].choices
    if visit.question == "more" and visit.checked_in:
        return ("finished", "group") if visit.clears_at else (*names, "group")
    if visit.question == "detail" and (field := next_field(visit, config)) and not field.required:
        return ("skip", *names)
    return ("finished",) if visit.question == "more" and visit.clears_at else names


def _entry(visit: Visit, config: TreeConfig) -> Entry | None:
    field, claim = QUESTIONS[visit.question].field, visit.claim
    if field == "detail" and (own := next_field(visit, config)):
        field, label = f"detail.{own.name}", label_of(own, config)
    elif field in ("", "detail"):
        return None
    else:
        label = config.phrase(f"field.{'recipient' if visit.purpose == 'delivery' else field}")
    # A name that is in doubt may be the recogniser's guess at someone else's.
    is_sure = visit.question not in ("spell_visitor", "spell_host")
    said = {"name": claim.name or visit.refused_name, "host": claim.host}.get(field, "") if is_sure else ""
    problems = (config.phrase(f"sorry.{name}") for name in _PROBLEMS)
    problem = next((one for one in problems if any(line.startswith(one) for line in visit.lines)), "")
    return Entry(field, label, visit.drafts.get(field, said), problem)


def screen(visit: Visit | None, config: TreeConfig) -> Screen:
    question = visit.question if visit else None
    choices = [Choice(label) for label in _options(visit, config)]
    if question == "kind":
        choices += [Choice(config.local(kind.title), "kind") for kind in config.reception.kinds]
    names = _buttons(visit, config) if visit else QUESTIONS[None].choices
    choices += [Choice(config.phrases[f"choice.{name}"], name) for name in names]
    if question in _WITH_TOPICS and not (visit and visit.clears_at):
        choices += [Choice(config.local(topic.title), "topic") for topic in config.reception.topics if topic.button]
    return Screen(tuple(choices), _entry(visit, config) if visit else None, question not in OPEN_QUESTIONS)
