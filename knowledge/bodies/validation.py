"""Finding the mistakes in a body's description, each by the field that holds it."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

from knowledge.bodies.anatomy import (
    BASE,
    PARTS,
    Arm,
    Ball,
    Coupling,
    DeskBlock,
    Eye,
    Geom,
    Joint,
    Keyframe,
    LinearLimit,
    Side,
)

if TYPE_CHECKING:
    from knowledge.bodies.kinematics import Body

_ITEMS = {"joints": Joint, "couplings": Coupling, "shapes": Geom, "balls": Ball, "linear_limits": LinearLimit}
_SHAPES = get_args(get_type_hints(Geom)["kind"])


def first_mistake(body: "Body") -> str | None:
    """Each check takes it that those before it have passed."""
    return next((mistake for check in (_types, _joints, _references, _places) for mistake in check(body)), None)


def _types(body: "Body") -> Iterator[str]:
    for field, kind in _ITEMS.items():
        yield from _all_of(field, getattr(body, field), kind)
    for field, single in {"name": str, "eye": Eye, "desk": DeskBlock}.items():
        if not isinstance(getattr(body, field), single):
            yield f"{field} must be of the type {single.__name__}"
    for field in ("neutral", "arms", "gestures"):
        if not isinstance(getattr(body, field), Mapping):
            yield f"{field} must be a dict"
    yield from _all_of("eye.pitch", body.eye.pitch, str)
    for side, arm in body.arms.items():
        yield from _among("arms", [side], get_args(Side))
        if not isinstance(arm, Arm):
            yield f'arms["{side}"] must be an Arm'
    for name, keyframes in body.gestures.items():
        yield from _all_of(f'gestures["{name}"]', keyframes, Keyframe)
    for field, items in {"joints": body.joints, "balls": body.balls, "eye.pitch": body.eye.pitch}.items():
        if not items:
            yield f"{field} is empty, and needs at least one"


def _joints(body: "Body") -> Iterator[str]:
    links = [BASE]
    for place, joint in enumerate(body.joints):
        field = f"joints[{place}]"
        if joint.name in links:
            yield f'{field}.name is "{joint.name}", which is taken'
        yield from _among(f"{field}.part", [joint.part], PARTS)
        yield from _among(f"{field}.parent", [joint.parent], links)
        if not _is_point(joint.axis) or not math.isclose(math.hypot(*joint.axis), 1, abs_tol=1e-3):
            yield f"{field}.axis must be three numbers that make a vector of length 1"
        if not (_is_number(joint.low) and _is_number(joint.high) and joint.low <= joint.high):
            yield f"{field}.low and .high must be radians, with the lower first"
        if not (_is_number(joint.speed) and joint.speed > 0):
            yield f"{field}.speed must be more than 0 radians a second"
        if not _is_number(rest := body.neutral.get(joint.name, math.nan)):
            yield f'neutral needs an angle for the joint "{joint.name}"'
        if not joint.low <= rest <= joint.high:
            yield f'neutral["{joint.name}"] is {rest:g}, outside that joint\'s {joint.low:g} to {joint.high:g} radians'
        links.append(joint.name)


def _references(body: "Body") -> Iterator[str]:
    joints, links = body.names, (BASE, *body.names)
    if not body.parts["head"]:
        yield 'joints needs some whose part is "head"'
    yield from _among("neutral", body.neutral, joints)
    yield from _among("eye.link", [body.eye.link], links)
    yield from _among("eye.yaw", [body.eye.yaw], body.parts["head"])
    yield from _among("eye.pitch", body.eye.pitch, body.parts["head"])
    for place, shape in enumerate(body.shapes):
        yield from _among(f"shapes[{place}].link", [shape.link], links)
        yield from _among(f"shapes[{place}].kind", [shape.kind], _SHAPES)
    for place, ball in enumerate(body.balls):
        yield from _among(f"balls[{place}].link", [ball.link], links)
    for place, coupling in enumerate(body.couplings):
        yield from _among(f"couplings[{place}]", [coupling.joint, coupling.on], joints)
    for place, limit in enumerate(body.linear_limits):
        yield from _among(f"linear_limits[{place}].weights", limit.weights, joints)
    for side, arm in body.arms.items():
        used = (*arm.shoulder, arm.wrist, arm.hand, *arm.pointing, *(name for bend in arm.bends for name in bend))
        yield from _among(f'arms["{side}"]', used, joints)
    for name, keyframes in body.gestures.items():
        yield from _among(f'gestures["{name}"]', (joint for frame in keyframes for joint in frame.joints), joints)
    yield from _among("room", (row[0] for row in body.room), joints)


def _places(body: "Body") -> Iterator[str]:
    points = {"eye.position": body.eye.position}
    for field, member in (("joints", "anchor"), ("shapes", "centre"), ("shapes", "size"), ("balls", "centre")):
        points |= {f"{field}[{n}].{member}": getattr(item, member) for n, item in enumerate(getattr(body, field))}
    yield from (f"{field} must be three numbers, in metres" for field, point in points.items() if not _is_point(point))
    if not (_is_number(view := body.eye.field_of_view_deg) and 0 < view < 180):
        yield "eye.field_of_view_deg must be between 0 and 180"


def _all_of(field: str, items: object, kind: type) -> Iterator[str]:
    if not isinstance(items, Sequence) or isinstance(items, str) or not all(isinstance(one, kind) for one in items):
        yield f"{field} must be a tuple of {kind.__name__}; a tuple of one needs a comma"


def _among(field: str, names: Iterable[object], choices: Collection[str]) -> Iterator[str]:
    return (f'{field} has "{name}"; choose from {", ".join(choices)}' for name in names if name not in choices)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _is_point(value: Any) -> bool:
    return isinstance(value, Collection) and len(value) == 3 and all(map(_is_number, value))
