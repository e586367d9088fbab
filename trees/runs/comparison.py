"""How two runs differ: in their settings, in what was said and decided, and in the nodes that they reached."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from rapidfuzz.distance import Indel

from knowledge.reasons.obstacles import Shape
from trees.engine.transcript import Line
from trees.runs.activity import chooser, running_s, spells
from trees.runs.coverage import Coverage
from trees.runs.history import History

Pair = tuple[Line | None, Line | None]
"""The same line in both runs, or a line that only one has. Times count from each run's start."""


@dataclass(frozen=True)
class Comparison:
    shape: Shape
    settings: list[tuple[str, str, str]]
    """Each that differs, with its two values as JSON."""
    lines: list[Pair]
    reached: tuple[frozenset[int], frozenset[int]]
    running_s: dict[int, tuple[float, float]]
    """For each branch that ran in either."""

    @property
    def first_difference(self) -> int | None:
        """Its place in `lines`."""
        return next((place for place, pair in enumerate(self.lines) if None in pair), None)

    @property
    def differs(self) -> bool:
        """A line that only comes sooner or later is no difference."""
        return self.first_difference is not None or self.reached[0] != self.reached[1]

    @property
    def shift_s(self) -> float:
        """The longest between a line in one run and the same line in the other."""
        return max((abs(one.t - other.t) for one, other in self.lines if one and other), default=0.0)

    def only(self, side: int) -> list[int]:
        """The top node of each subtree that the first (0) or the second (1) alone reached."""
        own = self.reached[side] - self.reached[1 - side]
        return sorted(place for place in own if self.shape.spec[place].parent not in own)

    @property
    def verdict(self) -> str:
        if (first := self.first_difference) is not None:
            count, line = sum(None in pair for pair in self.lines), self.lines[first][0] or self.lines[first][1]
            assert line
            return f"They first differ at {line.t:.2f} s. {count} of {len(self.lines)} lines are in only one of them."
        timing = f"up to {self.shift_s:.2f} s apart" if self.shift_s >= 0.005 else "at the same times"
        return f"They said and decided the same, {timing}{', but reached different nodes' * self.differs}."


def compare(shape: Shape, first: History, second: History) -> Comparison:
    top = chooser(shape)
    one, other = (spells(shape, run.on(shape.spec), run.end, top) for run in (first, second))
    times = {branch: (running_s(one[branch]), running_s(other[branch])) for branch in one}
    return Comparison(
        shape,
        list(_settings("", first.settings, second.settings)),
        list(_paired(_events(first), _events(second))),
        (Coverage.of(shape, [first]).reached, Coverage.of(shape, [second]).reached),
        {branch: pair for branch, pair in times.items() if any(pair)},
    )


def abridged(pairs: list[Pair], context: int) -> Iterator[Pair | int]:
    """The differences and so many lines around each, with the count of those that are left out between."""
    near = {at + step for at, pair in enumerate(pairs) if None in pair for step in range(-context, context + 1)}
    for is_near, part in groupby(range(len(pairs)), near.__contains__):
        own = [pairs[at] for at in part]
        yield from own if is_near else [len(own)]


def _settings(key: str, one: Any, other: Any) -> Iterator[tuple[str, str, str]]:
    if isinstance(one, dict) and isinstance(other, dict):
        for name in one | other:
            yield from _settings(f"{key}.{name}" if key else name, one.get(name), other.get(name))
    elif one != other:
        yield key, _brief(one), _brief(other)


def _brief(value: Any, longest: int = 80) -> str:
    text = "not set" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _events(run: History) -> list[Line]:
    return [replace(line, t=line.t - run.start) for line in run.lines if line.kind != "caption"]


def _paired(first: list[Line], second: list[Line]) -> Iterator[Pair]:
    """By their longest common subsequence. The tracker's numbers for people mean nothing from run to run."""
    codes: dict[object, int] = {}

    def coded(lines: list[Line]) -> list[int]:
        words = ((line.kind, line.title, re.sub(r" \(person \d+\)$", "", line.text)) for line in lines)
        return [codes.setdefault(one, len(codes)) for one in words]

    done = 0, 0
    for at, other_at, size in Indel.editops(coded(first), coded(second)).as_matching_blocks():
        apart: list[tuple[float, Pair]] = [(line.t, (line, None)) for line in first[done[0] : at]]
        apart += [(line.t, (None, line)) for line in second[done[1] : other_at]]
        yield from (pair for _, pair in sorted(apart, key=lambda timed: timed[0]))
        done = at + size, other_at + size
        yield from zip(first[at : done[0]], second[other_at : done[1]], strict=True)
