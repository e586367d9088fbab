"""The robots' bodies: joints, limits, shapes, and the postures that do things."""

from knowledge.bodies.icub import ICUB
from knowledge.bodies.kinematics import Body
from knowledge.bodies.pepper import PEPPER
from perception.errors import InputError

__all__ = ["Body", "body"]
_BODIES = {each.name: each for each in (ICUB, PEPPER)}


def body(name: str) -> Body:
    if name not in _BODIES:
        raise InputError(f'There is no body called "{name}"; choose {" or ".join(_BODIES)}.')
    return _BODIES[name]
