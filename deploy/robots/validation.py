"""Finding the mistakes in a driver when it first connects, so that they are not taken for the hardware's."""

import math
from collections.abc import Mapping
from numbers import Real

from behaviours.commands.robot import Ability
from deploy.robots.driver import Driver, Reading
from knowledge.bodies import Body
from perception.errors import InputError

_CALLS = ("connect", "close", "read", "picture", "move", "wake", "rest", "say", "hush")


def are_abilities(abilities: object) -> bool:
    return isinstance(abilities, frozenset | set) and abilities <= set(Ability)


def check_driver(driver: Driver) -> None:
    """Once it has connected, since it may learn its abilities from the robot."""
    name = type(driver).__name__
    if not are_abilities(getattr(driver, "abilities", None)):
        raise InputError(f"{name}.abilities must be a frozenset of Ability.")
    # A stop has to silence the robot, so the protocol's empty `hush` will not do.
    own = ("read", "move", *(("say", "hush") if Ability.SPEAK in driver.abilities else ()))
    for call in _CALLS:
        if not hasattr(driver, call) or (call in own and getattr(type(driver), call, None) is getattr(Driver, call)):
            raise InputError(f"{name} needs a method {call}(); see docs/api.md.")


def check_reading(reading: object, driver: Driver, body: Body) -> None:
    """A robot may lack some joints, such as its hands'. It may not lack its head's, or call any by another name."""
    call = f"{type(driver).__name__}.read()"
    if not isinstance(reading, Reading):
        raise InputError(f"{call} must return a Reading.")
    if not (isinstance(reading.joints, Mapping) and all(isinstance(one, Real) for one in reading.joints.values())):
        raise InputError(f"{call}: Reading.joints must be a dict of radians, by the body's joint names.")
    if not all(map(math.isfinite, reading.joints.values())):
        # The motors take that for a lost link, and the next reading is checked in its place.
        return
    for part, names in body.parts.items():
        missing = [name for name in names if name not in reading.joints]
        # A model may lack some joints, as an iCub without eyes does. Strange names beside them are a slip.
        if missing and ((part == "head" and len(missing) == len(names)) or reading.joints.keys() - set(body.names)):
            given = ", ".join(map(str, reading.joints)) or "none"
            raise InputError(f"{call}: Reading.joints lacks {', '.join(missing)} of the body's joints; it has {given}.")
    if not isinstance(reading.battery, Real | None):
        raise InputError(f"{call}: Reading.battery must be a percentage, or None.")
    if not isinstance(reading.fault, str):
        raise InputError(f"{call}: Reading.fault must be text, which is empty when there is none.")
    if not (isinstance(reading.hot, tuple | list) and all(isinstance(name, str) for name in reading.hot)):
        raise InputError(f"{call}: Reading.hot must be a tuple of str.")
