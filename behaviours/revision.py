"""The settings that can change while a desk runs: its topics and its opening hours.

A change comes as an input and stays on the blackboard, so a replay or a fork decides by the same settings.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import time
from typing import Any, Self

from behaviours.board import Key
from behaviours.config import TreeConfig
from behaviours.receiving.settings import Topic
from behaviours.safety.settings import Day
from perception.percepts.base import Input


@dataclass(frozen=True)
class SettingsRevised(Input):
    topics: tuple[Topic, ...]
    opens: time
    closes: time
    closed_days: tuple[Day, ...]

    @classmethod
    def of(cls, config: TreeConfig) -> Self:
        return cls(config.reception.topics, config.safety.opens, config.safety.closes, config.safety.closed_days)

    def applied_to(self, config: TreeConfig) -> TreeConfig:
        hours = {"opens": self.opens, "closes": self.closes, "closed_days": self.closed_days}
        reception = config.reception.model_copy(update={"topics": self.topics})
        return config.model_copy(update={"reception": reception, "safety": config.safety.model_copy(update=hours)})


REVISED: Key[SettingsRevised | None] = Key("revised settings", SettingsRevised | None, None)


def revised(config: TreeConfig, board: Mapping[str, Any]) -> TreeConfig:
    """The settings that a run began with, as they stand for that blackboard."""
    revision: SettingsRevised | None = board.get(REVISED.name)
    return revision.applied_to(config) if revision else config
