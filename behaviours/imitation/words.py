"""What a teacher can say or tap."""

import re

from behaviours.config import Policy
from behaviours.imitation.lesson import LONGEST_NAME, Cue, Lesson, Phase, at_the_desk
from behaviours.phrasebook import listed
from behaviours.receiving.words import cues, vocabulary
from perception.text import fold

_CUES: dict[str, Cue] = {"cancel": "end", "no": "no", "yes": "yes", "finished": "done"}
"""The desk's own cues. Of two in one sentence, the first here counts."""


def cue_in(text: str, policy: Policy) -> Cue | None:
    """None for anything that might be meant for the desk."""
    own: tuple[Cue, ...] = ("done", "watch")
    for cue in own:
        if fold(text) in map(fold, _words(policy, cue)):
            return cue
    meaning = vocabulary(policy).understand(text)
    if meaning.name or meaning.host or meaning.code or meaning.purpose or meaning.topic is not None:
        return None
    return next((cue for kind, cue in _CUES.items() if kind in meaning.cues), None)


def name_in(text: str, policy: Policy) -> str | None:
    """As in "call it the welcome layout"."""
    openings = "|".join(map(re.escape, _words(policy, "naming")))
    found = re.fullmatch(rf"\W*(?:{openings}) (\w.{{0,{LONGEST_NAME - 1}}}?)[.!]*", " ".join(text.split()), re.I)
    return found[1] if found else None


def choices(lesson: Lesson | None, policy: Policy) -> tuple[str, ...]:
    """Buttons for the robot's tablet, while no visit is open."""
    if not (lesson and at_the_desk(lesson)):
        return ()
    if lesson.phase in (Phase.ASKING, Phase.RESTING):
        return policy.phrases["choice.yes"], policy.phrases["choice.no"]
    return (policy.phrases["imitating.done_button"],) if lesson.phase in (Phase.WATCHING, Phase.MIXING) else ()


def phrases(policy: Policy) -> tuple[str, ...]:
    """For a recogniser to expect during a lesson, in lower case."""
    known = [*_words(policy, "done"), *_words(policy, "watch"), *(cue for kind in _CUES for cue in cues(policy, kind))]
    return tuple(dict.fromkeys(phrase.lower() for phrase in known))


def _words(policy: Policy, kind: str) -> list[str]:
    words = listed(policy.phrases[f"imitating.{kind}_words"])
    return [*words, policy.phrases["imitating.done_button"]] if kind == "done" else words
