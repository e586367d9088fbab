"""The site's words, as the desk listens for them."""

from functools import lru_cache

from behaviours.config import Policy
from behaviours.phrasebook import listed
from behaviours.receiving.settings import Topic
from knowledge.receiving.understanding import Vocabulary


def cues(policy: Policy, kind: str) -> list[str]:
    label = policy.phrases.get(f"choice.{kind}")
    return listed(policy.phrases[f"words.{kind}"]) + ([label] if label else [])


def vocabulary(policy: Policy) -> Vocabulary:
    kinds = [key.removeprefix("words.") for key in policy.phrases if key.startswith("words.")]
    return _vocabulary(tuple((kind, tuple(cues(policy, kind))) for kind in kinds), policy.reception.topics)


@lru_cache(4)
def _vocabulary(words: tuple[tuple[str, tuple[str, ...]], ...], topics: tuple[Topic, ...]) -> Vocabulary:
    return Vocabulary(dict(words), {topic.title: (topic.title, *topic.words) for topic in topics})


def topic_called(policy: Policy, name: str) -> Topic | None:
    """By its title or, as a calendar may name a room, by any of its words."""
    title = vocabulary(policy).understand(f"{name}?").topic
    topics = policy.reception.topics
    return next((topic for wanted in (name, title) for topic in topics if topic.title == wanted), None)
