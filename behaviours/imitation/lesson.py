"""The lesson under way, what has been learned, and what a teacher can say or tap."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from behaviours.board import Key
from behaviours.config import TreeConfig
from behaviours.desk import Desk
from behaviours.imitation.settings import Model
from behaviours.leaves.condition import Comparison, condition
from behaviours.leaves.leaf import Leaf
from knowledge.imitation.repertoire import Game, Guess, Imitation, Learned, Repertoire
from knowledge.imitation.world import Cell, Goal, Layout, Move, Relation
from knowledge.reasons.facts import Fact
from perception.percepts.base import Input
from perception.percepts.speech import Meaning
from perception.text import fold

LONGEST_NAME = 40
Cue = Literal["teach at the desk", "play on screen", "watch", "done", "yes", "no", "end"]
_CUES: dict[str, Cue] = {"cancel": "end", "no": "no", "yes": "yes", "finished": "done"}
"""By intent."""


@dataclass(frozen=True)
class LessonCue(Input):
    """A button of the console. Only staff can open a lesson, as nothing else does."""

    cue: Cue


@dataclass(frozen=True)
class BlockMoved(Input):
    """With the mouse, in a game on the screen."""

    block: str
    to: Cell


@dataclass(frozen=True)
class EditGoal(Input):
    goal: Goal
    name: str | None
    """None to forget the goal."""


class Phase(StrEnum):
    WATCHING = "watching"
    READING = "reading"
    MIXING = "waiting for a new start"
    CHOOSING = "choosing an imitation"
    MOVING = "imitating"
    ASKING = "asking"
    LEARNING = "learning"
    RESTING = "between games"
    OVER = "over"


@dataclass(frozen=True)
class Lesson:
    on_screen: bool
    phase: Phase
    active_at: float
    layout: Layout | None = None
    """The one on the screen, or the last that was made out on the desk."""
    game: Game | None = None
    imitation: Imitation | None = None
    result: Layout | None = None
    """The board that the robot asked about."""
    prompt: str = ""
    prompted_at: float = 0.0
    told: bool = False
    """The prompt has been spoken."""
    teacher: int | None = None
    pending: tuple[Cue | Move, ...] = ()
    """The teacher's cues, and moves on the screen, that the tree has yet to take up. Oldest first."""


@dataclass(frozen=True)
class Trail:
    """The boards that someone has gone through, and the known goal that they seem to be after."""

    layouts: tuple[Layout, ...] = ()
    moved_at: float = 0.0
    guesses: tuple[Guess, ...] | None = ()
    """None while the last move has yet to be weighed."""

    def then(self, layout: Layout, t: float) -> "Trail":
        return Trail((*self.layouts, layout), t, None if self.layouts else ())


@dataclass(frozen=True)
class Known:
    goals: tuple[Learned, ...] = ()
    styles: tuple[float, ...] = Repertoire.styles
    repertoire: str = "{}"
    """As JSON, which only the service opens: the blackboard is copied to other processes at every tick."""
    model: Model = "usher"


LESSON: Key[Lesson | None] = Key("lesson", Lesson | None, None, personal=True)
DEMONSTRATION = Key("demonstration", Trail, Trail())
KNOWN = Key("learned goals", Known, Known(), kept=True)
SCORED = Key("scored goals", Known, Known(model="jansen-belpaeme"), kept=True)
_KEPT_BY: dict[Model, Key[Known]] = {"usher": KNOWN, "jansen-belpaeme": SCORED}
EDITS: Key[tuple[EditGoal, ...]] = Key("edits to goals", tuple[EditGoal, ...], ())


def known_key(config: TreeConfig) -> Key[Known]:
    """Where the site's model keeps what it has learned."""
    return _KEPT_BY[config.imitation.model]


def known_at(desk: Desk) -> Known:
    return desk.board[known_key(desk.config)]


def at_the_desk(lesson: Lesson | None) -> bool:
    return lesson is not None and not lesson.on_screen


class LessonLeaf(Leaf):
    """A leaf that reads `lesson` only while there is one."""

    @property
    def lesson(self) -> Lesson:
        return self.board.present(LESSON)

    def enter(self, phase: Phase, *prompt: str, **changes: Any) -> None:
        t = self.desk.t
        self.board.amend(
            LESSON, phase=phase, prompt=" ".join(prompt), prompted_at=t, told=not prompt, active_at=t, **changes
        )

    def words_for(self, name: str, /, **values: object) -> str:
        return self.desk.phrase(f"imitating.{name}", **values)

    def rest(self, words: str, game: Game | None) -> None:
        self.enter(
            Phase.RESTING, words, self.words_for("again_on_screen" if self.lesson.on_screen else "again"), game=game
        )


@condition
def is_lesson_open(desk: Desk) -> Fact:
    """Staff are teaching, at the desk or on the screen."""
    return Fact("lesson open", desk.board[LESSON] is not None)


@condition
def is_lesson_at_the_desk(desk: Desk) -> Fact:
    """Staff are teaching with the things themselves."""
    return Fact("lesson at the desk", at_the_desk(desk.board[LESSON]))


def is_lesson_at(desk: Desk, phase: Phase) -> Comparison:
    return Comparison(desk, f"Is {phase}", _phase, phase)


def _phase(desk: Desk, phase: Phase) -> Fact:
    """The game has got to this point."""
    return Fact("point in the lesson", desk.board.present(LESSON).phase.value, "is", phase.value)


def block_in_words(desk: Desk, block: str) -> str:
    """The paper's blocks go by their letters."""
    return block if len(block) == 1 else desk.phrase("imitating.thing", name=desk.config.helping.called(block))


def goal_in_words(desk: Desk, goal: Iterable[Relation]) -> str:
    def stated(relation: Relation) -> str:
        first, second = (block_in_words(desk, block) for block in (relation.first, relation.second))
        return desk.phrase(f"imitating.{relation.kind.replace(' ', '_')}", first=first, second=second)

    return f" {desk.phrase('imitating.also')} ".join(map(stated, goal))


def cue_in(meaning: Meaning, config: TreeConfig) -> Cue | None:
    """None for anything that might be meant for the desk."""
    own: tuple[Cue, ...] = ("done", "watch")
    for cue in own:
        if fold(meaning.heard.text) in map(fold, _words(config, cue)):
            return cue
    return None if meaning.name or meaning.host or meaning.code else _CUES.get(meaning.intent)


def name_in(text: str, config: TreeConfig) -> str | None:
    """As in "call it the welcome layout"."""
    openings = "|".join(map(re.escape, _words(config, "naming")))
    found = re.fullmatch(rf"\W*(?:{openings}) (\w.{{0,{LONGEST_NAME - 1}}}?)[.!]*", " ".join(text.split()), re.I)
    return found[1] if found else None


def choices(lesson: Lesson | None, config: TreeConfig) -> tuple[str, ...]:
    """Buttons for the robot's tablet, while no visit is open."""
    if not (lesson and at_the_desk(lesson)):
        return ()
    if lesson.phase in (Phase.ASKING, Phase.RESTING):
        return config.phrases["choice.yes"], config.phrases["choice.no"]
    return (config.phrases["imitating.done_button"],) if lesson.phase in (Phase.WATCHING, Phase.MIXING) else ()


def _words(config: TreeConfig, kind: str) -> list[str]:
    words = config.in_any_language(f"imitating.{kind}_words")
    return [*words, *config.in_any_language("imitating.done_button")] if kind == "done" else words
