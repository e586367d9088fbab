"""Leaves that many branches use."""

from abc import abstractmethod

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.office import Alert
from behaviours.commands.robot import Ability, Say
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison
from behaviours.perceiving.people import SERVING
from behaviours.perceiving.robot import ROBOT
from behaviours.perceiving.speech import VISITOR_SPEAKING
from knowledge.reasons.facts import Fact

HALTED_BY: Key[int | None] = Key("halted by", int | None, None)
"""The leaf of Stay safe that has taken the robot out of service."""


def can(desk: Desk, ability: Ability) -> Comparison:
    return Comparison(desk, f"Can {ability}", _ability, ability)


def _ability(desk: Desk, ability: Ability) -> Fact:
    """The robot declares this ability."""
    return Fact(f"able to {ability}", ability in desk.board[ROBOT].abilities)


class Speak(Action):
    """Say something to the visitor. With the robot out of service, the words go only to the transcript."""

    gives_way = True
    """It falls silent while the visitor speaks, and starts again unless their words move the tree on."""

    @abstractmethod
    def words(self) -> str: ...

    def whom(self) -> int | None:
        return self.board[SERVING]

    def language(self) -> str:
        """That in which `words` is called. Empty for the site's first."""
        return self.desk.language

    @property
    def is_silent(self) -> bool:
        return self.board[HALTED_BY] is not None or Ability.SPEAK not in self.board[ROBOT].abilities

    def act(self) -> Status:
        if self.hold and self.hold.outcome:
            return Status.SUCCESS
        if self.gives_way and self.board[VISITOR_SPEAKING] and not self.is_silent:
            self.desk.arbiter.release(self.index)
            return Status.RUNNING
        if self.hold:
            return Status.RUNNING
        shown = self._worded(self.language())
        say = None if self.is_silent else self._voiced(shown)
        if say is None or self.send(say):
            self.desk.said.append(shown.text)
            self.desk.addressed[shown.text] = self.whom()
        return Status.RUNNING if say else Status.SUCCESS

    def _worded(self, language: str) -> Say:
        """Words that nobody has translated are in the site's first language, and need its voice."""
        with self.desk.speaking(language) as drawn_on:
            words, wanted = self.words(), self.desk.language
        return Say(words, wanted if wanted in drawn_on or not drawn_on else drawn_on[0])

    def _voiced(self, shown: Say) -> Say | None:
        """A voice garbles other languages. So without theirs, the robot says in its own what the kiosk shows.

        None for words that it has only in that other language.
        """
        config, voices, say = self.desk.config, self.board[ROBOT].voices, shown
        if voices is not None and shown.language not in voices:
            voiced = next((code for code in config.spoken if code in voices), config.spoken[0])
            if voiced != shown.language and (say := self._worded(voiced)).text == shown.text:
                return None
        return say if config.languages or say.language != config.spoken[0] else Say(say.text)


class TellStaff(Action):
    """Raise one alert, then keep running so that it is not raised again until its cause has gone."""

    decision = "tell staff"

    @abstractmethod
    def alert(self) -> Alert: ...

    def act(self) -> Status:
        with self.desk.speaking(""):
            return self.keep(self.alert())


class Wait(Action):
    """Do nothing, until something else has to be done."""

    def act(self) -> Status:
        return Status.RUNNING
