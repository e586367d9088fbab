"""The site as each condition has it, and the order in which each participant meets them."""

import random
from dataclasses import dataclass
from functools import reduce
from itertools import permutations
from math import factorial
from pathlib import Path
from typing import Any

from deploy.robots.peripherals import equipped
from deploy.runtime.extensions import builder
from deploy.services.experiments.plan import Plan
from deploy.site.folder import Site
from deploy.site.languages import check_codes
from deploy.site.toml import choices, refusal
from knowledge.motion.methods import Method
from trees.engine.engine import Engine

SAME_THROUGHOUT = ("console", "kiosk")
"""Their pages stay open from one trial to the next."""
FILES = ("logo",), ("motion", "model"), ("motion", "replay"), ("vision", "gesture_model")


@dataclass(frozen=True)
class Treatment:
    site: Site
    """With the motion method that all conditions share, since that is the rule by which "replayed" is made."""
    method: Method


def treatments(plan: Plan, path: Path, site: Site, robot: str | None = None) -> dict[str, Treatment]:
    """By condition. All are checked now, so that none fails while a participant waits."""
    shared = _overridden(site, plan.settings, path, "settings").on(robot)
    check_codes((), plan, site.phrasebook, path)
    found = {}
    for number, condition in enumerate(plan.condition):
        own = _overridden(shared, condition.settings, path, "condition", number, "settings")
        for table in SAME_THROUGHOUT:
            if getattr(own.settings, table) != getattr(shared.settings, table):
                raise refusal(path, ("condition", number, "settings", table), "cannot differ between conditions")
        resting = own.overridden({"motion": {"method": shared.settings.motion.method}}, path)
        found[condition.name] = Treatment(equipped(resting), own.settings.motion.method)
    for number, measure in enumerate(plan.measure):
        known = sorted({node.decision for node in Engine(shared.config, builder(shared)).spec if node.decision})
        if measure.decision not in known:
            problem = f'is "{measure.decision}"; {choices(measure.decision, known)}'
            raise refusal(path, ("measure", number, "decision"), problem)
    return found


def _overridden(site: Site, settings: dict[str, Any], path: Path, *within: str | int) -> Site:
    changed = site.overridden(settings, path, *within)
    for key in FILES:
        before, after = (reduce(getattr, key, one.settings) for one in (site, changed))
        if after and after != before and not (file := site.folder / str(after)).is_file():
            raise refusal(path, (*within, *key), f"names {file}, which does not exist")
    return changed


def latin_square(size: int) -> list[tuple[int, ...]]:
    """Williams's design: each stands equally often in each place, and equally often straight after each other."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
    rows = [tuple((one + shift) % size for one in first) for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 and size > 1 else rows


def block_size(plan: Plan) -> int:
    """The design is balanced after each multiple of this many participants."""
    size = len(plan.condition)
    if plan.design == "between":
        return size
    return {"latin square": len(latin_square(size)), "all orders": factorial(size)}.get(plan.order, 1)


def order_of(plan: Plan, slot: int) -> tuple[str, ...]:
    """The condition of each trial, for the participant in this place of the schedule, counted from 0."""
    names = list(plan.conditions)
    if plan.design == "within" and plan.order == "fixed":
        return tuple(names * plan.repeats)
    if plan.design == "within" and plan.order == "random":
        generator = random.Random(f"{plan.seed} {slot}")
        return tuple(name for _ in range(plan.repeats) for name in generator.sample(names, len(names)))
    rows: list[tuple[int, ...]]
    if plan.design == "between":
        rows = [(one,) * plan.repeats for one in range(len(names))]
    else:
        rows = latin_square(len(names)) if plan.order == "latin square" else list(permutations(range(len(names))))
    block, place = divmod(slot, len(rows))
    random.Random(f"{plan.seed} {block}").shuffle(rows)
    rounds = range(1 if plan.design == "between" else plan.repeats)
    return tuple(names[one] for round_ in rounds for one in rows[(place + round_) % len(rows)])
