"""Checking the `[wizard]` table against the tree, and keeping operators from a robot that the site has not offered."""

from collections.abc import Iterable

from behaviours.leaves.approval import holdable
from behaviours.wizard.operator import OperatorInput
from deploy.runtime.service import Service, Setup
from deploy.site.toml import Origin, Place, choices, read_toml, refusal
from knowledge.reasons.records import TreeSpec
from perception.errors import InputError
from perception.percepts.base import Input


def may_direct(setup: Setup) -> bool:
    """Whether the console takes an operator's inputs. A real robot needs the site's leave, or `--debug`."""
    return setup.debuggable or setup.site.config.wizard.enabled


def check_holds(decisions: Iterable[str], spec: TreeSpec, origin: Origin, place: Place) -> None:
    known = holdable(spec)
    for number, name in enumerate(decisions):
        if name not in known:
            is_vital = any(node.decision == name for node in spec)
            why = "which cannot be held, since safety or the operator depends on it; " * is_vital
            raise refusal(origin, (*place, number), f'is "{name}"{", " if why else "; "}{why}{choices(name, known)}')


class _NoOperator(Service):
    def intercept(self, t: float, inputs: list[Input]) -> list[Input]:
        return [message for message in inputs if not isinstance(message, OperatorInput)]


def start(setup: Setup) -> Service | None:
    """It refuses settings under which the desk would wait for an operator in vain."""
    wizard, path = setup.site.config.wizard, setup.site.folder / "site.toml"
    if wizard.hold:
        is_in_file = read_toml(path).get("wizard", {}).get("hold") == list(wizard.hold)
        check_holds(wizard.hold, setup.spec, path if is_in_file else "this run's settings", ("wizard", "hold"))
    if (wizard.hold or wizard.take_over) and not setup.rehearsal and not (setup.preview and may_direct(setup)):
        advice = "set wizard.enabled = true" if setup.preview else "leave out --headless"
        raise InputError(f"wizard.hold and wizard.take_over need an operator at the Wizard page; {advice}.")
    return None if setup.rehearsal or may_direct(setup) else _NoOperator()
