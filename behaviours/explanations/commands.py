"""A question on its way to the explainer, and the answer on its way back."""

from dataclasses import dataclass
from typing import ClassVar

from behaviours.commands.base import Command
from perception.percepts.base import Input


@dataclass(frozen=True)
class Ask(Command):
    port: ClassVar[str] = "explainer"
    question: str
    person: int | None


@dataclass(frozen=True)
class Explanation(Input):
    handle: int
    kind: str
    text: str
    evidence: tuple[dict[str, bool | int | float | str | None], ...] = ()
