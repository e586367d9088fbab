"""The scenario file, and whether what the robot did is what it expects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, field_validator, model_validator

from behaviours.leaves.approval import holdable
from behaviours.wizard.settings import Direction
from deploy.robots.sim.acts import ACTS
from deploy.robots.sim.looks import Build, Dress, Hairstyle, Looks, usual_looks
from deploy.robots.sim.stage import MOST_PROPS, Mannequin
from deploy.scenarios import BUILT_IN, built_in_names
from deploy.services.wizard.service import check_holds
from deploy.site.toml import choices, read_toml, refusal, validate
from knowledge.reasons.records import TreeSpec
from knowledge.storage.formats import upgraded
from perception.errors import InputError
from perception.objects.settings import trackable
from perception.percepts.base import Input
from perception.percepts.speech import LONGEST_UTTERANCE
from perception.settings import Section
from trees.recording.format import adapter

Metres = Annotated[float, Field(ge=-20, le=20)]
Place = tuple[Metres, Metres]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
Lamp = Annotated[float, Field(ge=0, le=2)]
Name = Annotated[str, Field(max_length=200, pattern=r"\w")]
Length = Annotated[float, Field(ge=0.005, le=0.3)]
HANDLING = {"reach", "take", "move", "cover", "withdraw"}
BODILY = {"walk_to", "face", "sit", "fall", "stand", "do", "leave", "vanish"} | HANDLING
OPERATING = {"robot", "press", "take_over", "hold", "approve", "decline", "wait_for_key"}
MODIFIERS = {"speed", "within", "interrupt", "caption", "to", "short", "beside", "confidence", "listed"}
MOST_VISITORS = 500


class Step(Section):
    """One thing to do or to wait for. The next step starts when it is over."""

    walk_to: Place | None = None
    face: Place | None = None
    sit: Literal[True] | None = None
    fall: Literal[True] | None = None
    stand: Literal[True] | None = None
    do: str | None = None
    leave: Literal[True] | None = None
    vanish: Literal[True] | None = None
    reach: str | None = None
    take: str | None = None
    move: str | None = None
    cover: str | None = None
    withdraw: Literal[True] | None = None
    put: str | None = None
    light: tuple[Lamp, Lamp, Lamp] | None = None
    say: str | None = Field(default=None, max_length=LONGEST_UTTERANCE)
    wait: Seconds | None = None
    expect: str | None = None
    hear: str | None = None
    touch_head: bool | None = None
    battery: float | None = Field(default=None, ge=0, le=100)
    hot: bool | None = None
    stop: bool | None = None
    send: dict[str, Any] | None = None
    robot: Direction | None = None
    press: str | None = None
    take_over: bool | None = None
    hold: tuple[str, ...] | None = None
    approve: str | None = None
    decline: str | None = None
    wait_for_key: Literal[True] | None = None
    speed: float = Field(default=1.0, ge=0.1, le=4)
    within: Seconds = 20.0
    interrupt: bool = False
    confidence: float = Field(default=1.0, ge=0, le=1)
    listed: tuple[str, ...] | None = None
    """These two are the recogniser's, as in `Heard`."""
    caption: str = ""
    to: Place | None = None
    short: float = Field(default=0.0, ge=0, le=0.6)
    beside: Literal["left", "right"] | None = None

    @property
    def verb(self) -> str:
        return next(iter(self.model_fields_set - MODIFIERS))

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if len(self.model_fields_set - MODIFIERS) != 1:
            verbs = ", ".join(name for name in type(self).model_fields if name not in MODIFIERS)
            raise ValueError(f"a step has exactly one of {verbs}")
        if (self.verb in ("move", "put")) != (self.to is not None):
            raise ValueError("move and put need to = [x, y], and no other step has it")
        return self

    @field_validator("do")
    @classmethod
    def _is_a_gesture(cls, name: str) -> str:
        if name not in ACTS:
            raise ValueError(choices(name, list(ACTS)))
        return name

    @field_validator("send")
    @classmethod
    def _is_an_input(cls, fields: dict[str, Any]) -> dict[str, Any]:
        input_from(fields)
        return fields


class ScriptedVisitor(Section):
    name: str = ""
    arrives: Seconds = 0.0
    enters_at: Place = (4.5, 0.6)
    height: float = Field(default=1.72, ge=0.9, le=2.2)
    skin: Colour = Mannequin.skin
    shirt: Colour = Mannequin.shirt
    build: Build | None = None
    hairstyle: Hairstyle | None = None
    hair: Colour | None = None
    dress: Dress | None = None
    trousers: Colour | None = None
    voice: str = Field(default="", pattern=r"^(\w[\w+-]*)?$")
    """One of eSpeak NG's, such as "de" or "en-us+f3", for lines played as sound. Otherwise the site's language."""
    reaches_to: Metres = 0.0
    """Their hand gets no nearer the robot than this x."""
    steps: tuple[Step, ...]

    def looks(self, number: int) -> Looks:
        """What the script leaves open differs from one visitor to the next."""
        chosen = self.model_dump(include={field.name for field in fields(Looks)}, exclude_none=True)
        return replace(usual_looks(number), **chosen)


class Placed(Section):
    """A box on the desk."""

    name: str = Field(min_length=1, max_length=40, pattern=r"\w")
    colour: Annotated[str, AfterValidator(trackable)]
    at: Place
    size: tuple[Length, Length, Length] = (0.04, 0.04, 0.025)
    fixed: bool = False


class Colleague(Section):
    name: Name
    department: str = ""


class Booking(Section):
    visitor: Name
    host: Name
    start: datetime
    room: str = ""


class SignedIn(Section):
    """Someone who is in the building when the scenario starts."""

    visitor: Name
    host: Name


class Staff(Section):
    steps: tuple[Step, ...] = ()


class Expectation(Section):
    """Counted over the whole scenario: at least once, unless `times` says exactly how often."""

    action: str | None = None
    said: str | None = None
    visitor: str | None = None
    times: int | None = Field(default=None, ge=0)
    thing: str | None = None
    """Ends up `near` a place, give or take `within` metres."""
    near: Place | None = None
    within: float = Field(default=0.03, gt=0)

    @model_validator(mode="after")
    def _counts_one_thing(self) -> Self:
        if sum(one is not None for one in (self.action, self.said, self.thing)) != 1:
            raise ValueError("give either action or said, or thing")
        if (self.thing is None) != (self.near is None):
            raise ValueError("thing and near go together")
        return self


class Scenario(Section):
    description: str = ""
    starts: datetime = datetime(2027, 1, 4, 9, 20)
    linger: Seconds = 1.0
    stocked: bool = False
    """The example site keeps its own things and offers. Otherwise its desk has only what the scenario puts there."""
    settings: dict[str, Any] = Field(default_factory=dict)
    thing: tuple[Placed, ...] = Field(default=(), max_length=MOST_PROPS)
    visitor: tuple[ScriptedVisitor, ...] = Field(default=(), max_length=MOST_VISITORS)
    staff: Staff = Staff()
    expect: tuple[Expectation, ...] = ()
    colleague: tuple[Colleague, ...] | None = None
    appointment: tuple[Booking, ...] | None = None
    """Each takes the place of the site's own list."""
    signed_in: tuple[SignedIn, ...] = ()

    @property
    def steps(self) -> Iterator[tuple[tuple[str | int, ...], Step]]:
        """Everyone's, each with its place in the file."""
        for number, visitor in enumerate(self.visitor):
            yield from ((("visitor", number, "steps", count), step) for count, step in enumerate(visitor.steps))
        yield from ((("staff", "steps", count), step) for count, step in enumerate(self.staff.steps))


def input_from(fields: dict[str, Any]) -> Input:
    kind = str(fields.get("type"))
    # A scenario gives no format, and may use the names of any.
    kind, fields = next(iter(upgraded("inputs", {kind: fields}, 1).items()), (kind, fields))
    if kind not in Input.kinds:
        raise ValueError(f'its type "{kind}" is not known; {choices(kind, sorted(Input.kinds))}')
    try:
        message: Input = adapter(Input.kinds[kind]).validate_python(fields)
    except ValidationError as errors:
        raise ValueError("; ".join(f"{error['loc'][0]}: {error['msg']}" for error in errors.errors())) from None
    return message


def find_scenario(name: str) -> Path:
    if name in built_in_names() and not Path(name).is_file():
        return BUILT_IN / f"{name}.toml"
    if not Path(name).exists() and not Path(name).suffix:
        raise InputError(f'there is no scenario "{name}"; {choices(name, built_in_names())}, or name a file.')
    return Path(name)


def read_scenario(path: Path, spec: TreeSpec) -> Scenario:
    scenario = validate(Scenario, read_toml(path), path)
    actions = sorted({node.decision for node in spec if node.decision})
    held = holdable(spec)
    names = [visitor.name for visitor in scenario.visitor]
    things = [placed.name for placed in scenario.thing]

    def need(word: str | None, known: list[str], *place: str | int) -> None:
        if word is not None and word not in known:
            raise refusal(path, place, f'is "{word}"; {choices(word, known)}')

    for place, step in scenario.steps:
        if place[0] == "staff" and step.verb in BODILY:
            raise refusal(path, (*place, step.verb), "needs a body, and only a visitor has one")
        need(step.expect, actions, *place, "expect")
        need(step.decline if step.approve is None else step.approve, held, *place, step.verb)
        check_holds(step.hold or (), spec, path, (*place, "hold"))
        if step.verb in (HANDLING | {"put"}) - {"withdraw"}:
            need(getattr(step, step.verb), things, *place, step.verb)
    for number, expectation in enumerate(scenario.expect):
        need(expectation.action, actions, "expect", number, "action")
        need(expectation.visitor, names, "expect", number, "visitor")
        need(expectation.thing, things, "expect", number, "thing")
    if not scenario.visitor and not scenario.staff.steps:
        raise InputError(f"{path}: nothing happens in this scenario; add a [[visitor]].")
    return _naming_its_things(scenario)


def _naming_its_things(scenario: Scenario) -> Scenario:
    """The desk is told their names and colours, unless the scenario's settings do that."""
    helping = scenario.settings.get("helping", {})
    if scenario.stocked or not scenario.thing or not isinstance(helping, dict):
        return scenario
    kinds = {one.name: {"name": one.name, "colour": one.colour, "height_m": one.size[2]} for one in scenario.thing}
    settings = scenario.settings | {"helping": {"things": list(kinds.values())} | helping}
    return scenario.model_copy(update={"settings": settings})


@dataclass(frozen=True)
class Event:
    t: float
    visitor: str | None
    action: str | None = None
    said: str | None = None

    def fits(self, wanted: Expectation) -> bool:
        if wanted.visitor not in (None, self.visitor):
            return False
        if wanted.said is not None:
            return self.said is not None and wanted.said.casefold() in self.said.casefold()
        return self.action == wanted.action

    def __str__(self) -> str:
        return f"{self.t:.1f} s {_name(self.action, self.said, self.visitor)}"


def _name(action: str | None, said: str | None, visitor: str | None) -> str:
    return (f'say "{said}"' if action is None else action) + (f" ({visitor})" if visitor else "")


def complaint(wanted: Expectation, how: str, events: Sequence[Event]) -> str:
    instead = "; ".join(map(str, events[-10:])) or "nothing"
    return f"expected the robot to {_name(wanted.action, wanted.said, wanted.visitor)} {how}. What it did: {instead}"


def unmet(wanted: Expectation, events: Sequence[Event]) -> str | None:
    found = [event for event in events if event.fits(wanted)]
    if wanted.times is None:
        return None if found else complaint(wanted, "at least once", events)
    how = f"{wanted.times} times, not {len(found)}"
    return None if len(found) == wanted.times else complaint(wanted, how, found or events)
