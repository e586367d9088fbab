"""Keeping many moments small. One that has come from another process is a whole copy, however little changed."""

from dataclasses import replace
from typing import TypeVar

from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Check
from trees.engine.moment import Moment, State

K = TypeVar("K")
V = TypeVar("V")


class Sharing:
    """It remembers only the last notable moment, so what is forgotten elsewhere does not linger here."""

    def __init__(self) -> None:
        self._facts: dict[tuple[Fact, ...], tuple[Fact, ...]] = {}
        self._last = State()

    def __call__(self, moment: Moment) -> Moment:
        """An equal moment. A notable one, which is kept for long, shares what it can with the last."""
        if not moment.notable:
            return moment
        before = self._state(moment.before)
        checks = tuple(map(self._check, moment.checks))
        self._facts = {check.facts: check.facts for check in checks}
        return replace(moment, before=before, checks=checks, after=self._state(moment.after))

    def _check(self, check: Check) -> Check:
        return Check(check.node, check.tick, self._facts.get(check.facts, check.facts))

    def _state(self, state: State) -> State:
        last = self._last
        self._last = replace(
            state,
            board=_sharing(state.board, last.board),
            held=_sharing(state.held, last.held),
            started=_sharing(state.started, last.started),
            grounds=_sharing(state.grounds, last.grounds),
        )
        return self._last


def _sharing(new: dict[K, V], old: dict[K, V]) -> dict[K, V]:
    if new == old:
        return old
    return {key: old[key] if key in old and old[key] == value else value for key, value in new.items()}
