"""The work that takes too long for a tick. A service calls each command's `think`, and sends back the result."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

from pydantic import TypeAdapter

from behaviours.commands.base import Command
from behaviours.imitation.lesson import EditGoal, Known
from behaviours.imitation.settings import Model
from knowledge.imitation.planning import plan
from knowledge.imitation.repertoire import Game, Guess, Imitation, Learned, Repertoire, imitate, recognise
from knowledge.imitation.scoring import ScoredRepertoire
from knowledge.imitation.world import Goal, Layout, Move
from perception.percepts.base import Input

Learner = Repertoire | ScoredRepertoire
LEARNERS: dict[Model, type[Learner]] = {"usher": Repertoire, "jansen-belpaeme": ScoredRepertoire}


@dataclass(frozen=True)
class Thought(Input):
    """Each command fills in the fields that it is about."""

    handle: int
    game: Game | None = None
    imitation: Imitation | None = None
    moves: tuple[Move, ...] = ()
    guesses: tuple[Guess, ...] = ()
    known: Known | None = None


@dataclass(frozen=True)
class Think(Command, ABC):
    port: ClassVar[str] = "goals"

    @abstractmethod
    def think(self, handle: int) -> Thought:
        """An `InputError` says, in words for the teacher, why it cannot be done."""


@dataclass(frozen=True)
class Interpret(Think):
    shown: tuple[Layout, ...]
    known: Known
    when: str

    def think(self, handle: int) -> Thought:
        return Thought(handle, game=_opened(self.known).interpret(self.shown, self.when))


@dataclass(frozen=True)
class Imitate(Think):
    start: Layout
    game: Game

    def think(self, handle: int) -> Thought:
        return Thought(handle, imitation=imitate(self.start, self.game.candidates))


@dataclass(frozen=True)
class PlanMoves(Think):
    start: Layout
    goal: Goal

    def think(self, handle: int) -> Thought:
        return Thought(handle, moves=plan(self.start, self.goal).moves)


@dataclass(frozen=True)
class Recognise(Think):
    shown: tuple[Layout, ...]
    goals: tuple[Learned, ...]
    styles: tuple[float, ...]

    def think(self, handle: int) -> Thought:
        return Thought(handle, guesses=recognise(self.shown, self.goals, self.styles)[:5])


@dataclass(frozen=True)
class LearnGame(Think):
    known: Known
    game: Game

    def think(self, handle: int) -> Thought:
        repertoire = _opened(self.known).after(self.game)
        return Thought(handle, game=repertoire.latest, known=_closed(repertoire, self.known.model))


@dataclass(frozen=True)
class ReviseGoal(Think):
    known: Known
    edit: EditGoal

    def think(self, handle: int) -> Thought:
        repertoire, goal, name = _opened(self.known), self.edit.goal, self.edit.name
        revised = repertoire.without(goal) if name is None else repertoire.named(goal, name)
        return Thought(handle, known=_closed(revised, self.known.model))


@cache
def _adapter(model: Model) -> TypeAdapter[Learner]:
    return TypeAdapter(LEARNERS[model])


def _opened(known: Known) -> Learner:
    return _adapter(known.model).validate_json(known.repertoire)


def _closed(repertoire: Learner, model: Model) -> Known:
    return Known(repertoire.goals, repertoire.styles, _adapter(model).dump_json(repertoire).decode(), model)
