"""What a visitor can do next, in the site's words: for the kiosk to show, and for a recogniser to expect."""

from dataclasses import dataclass
from functools import lru_cache

from behaviours.config import TreeConfig, fill, listed
from behaviours.receiving.settings import Topic
from behaviours.receiving.visit import Question, Visit
from knowledge.receiving.understanding import Vocabulary

_ERRANDS = ("leaving", "delivery", "staff", "help")
_CHOICES: dict[Question | None, tuple[str, ...]] = {
    None: ("check_in", "leaving", "delivery", "help"),
    "opening": _ERRANDS,
    "name": ("help", "cancel"),
    "host": ("unsure", "cancel"),
    "spell_visitor": ("help", "cancel"),
    "spell_host": ("help", "cancel"),
    "confirm": ("yes", "no"),
    "companion": ("finished",),
    "recipient": ("unsure", "cancel"),
    "leaver": ("help", "cancel"),
    "more": ("finished", "help"),
    "offer": ("yes", "no"),
}
_SENTENCES: dict[Question | None, tuple[str, ...]] = {
    None: ("opening", "name", "code"),
    "opening": ("opening", "name", "host", "code"),
    "name": ("name", "code"),
    "host": ("host", "code"),
    "spell_visitor": ("spelling", "name", "code"),
    "spell_host": ("spelling", "host", "code"),
    "confirm": (),
    "companion": ("name", "code"),
    "recipient": ("host",),
    "leaver": ("name", "code"),
    "more": ("opening",),
    "offer": (),
}
_WITH_TOPICS = (None, "opening", "more")


def cues(config: TreeConfig, kind: str) -> list[str]:
    label = config.phrases.get(f"choice.{kind}")
    return listed(config.phrases[f"words.{kind}"]) + ([label] if label else [])


def vocabulary(config: TreeConfig) -> Vocabulary:
    kinds = [key.removeprefix("words.") for key in config.phrases if key.startswith("words.")]
    return _vocabulary(tuple((kind, tuple(cues(config, kind))) for kind in kinds), config.reception.topics)


@lru_cache(4)
def _vocabulary(words: tuple[tuple[str, tuple[str, ...]], ...], topics: tuple[Topic, ...]) -> Vocabulary:
    return Vocabulary(dict(words), {topic.title: (topic.title, *topic.words) for topic in topics})


def topic_called(config: TreeConfig, name: str) -> Topic | None:
    """By its title or, as a calendar may name a room, by any of its words."""
    title = vocabulary(config).understand(f"{name}?").topic
    topics = config.reception.topics
    return next((topic for wanted in (name, title) for topic in topics if topic.title == wanted), None)


@dataclass(frozen=True)
class Screen:
    prompt: str
    """All that this visitor has been told since their last answer."""
    choices: tuple[str, ...]
    """Labels. The one that is chosen comes back as `Heard`."""
    wants_text: bool = False
    topic: str | None = None
    """The title of the answer in the prompt, under which the site may keep a note to show with it."""


def screen(visit: Visit | None, config: TreeConfig) -> Screen:
    question = visit.question if visit else None
    kinds = _CHOICES[question]
    if visit and question == "more":
        kinds = (*kinds, "group" if visit.checked_in else "check_in")
    choices = [config.phrases[f"choice.{kind}"] for kind in kinds]
    choices += [topic.title for topic in config.reception.topics if topic.button and question in _WITH_TOPICS]
    if visit is None:
        return Screen(fill(config.phrases["choice.prompt"], {"site": config.name}), tuple(choices))
    return Screen(
        " ".join(visit.lines), tuple(choices), question not in (None, "confirm", "more", "offer"), visit.shown
    )


def expected(visit: Visit | None, config: TreeConfig) -> tuple[str, ...]:
    """Lower-case phrases, with the blanks {visitor}, {host}, {letters} and {digits} left for the recogniser."""
    question = visit.question if visit else None
    kinds = {*_CHOICES[question], *(("help", "cancel", "repeat") if visit else ())}
    kinds |= {"yes", "no", "group", "finished"} if question in ("more", "companion", "offer") else set()
    phrases = [cue for kind in sorted(kinds) for cue in cues(config, kind)]
    phrases += [phrase for kind in _SENTENCES[question] for phrase in config.phrases[f"listen.{kind}"].split(";")]
    words = [word for topic in config.reception.topics for word in (topic.title, *topic.words)]
    forms = config.phrases["listen.topic"].split(";")
    phrases += [form.replace("{topic}", word) for form in forms for word in words if question in _WITH_TOPICS]
    return tuple(dict.fromkeys(phrase.strip().lower() for phrase in phrases))
