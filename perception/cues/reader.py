"""The cues of everyone at the desk, with leaning and fidgeting read from the skeleton."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from perception.arrays import Floats
from perception.cues.face import LEAST_EYES_PX, FaceCues, eyes_px
from perception.cues.timing import EdgeTrigger, Neutral, Swings
from perception.percepts.frames import Landmarked
from perception.percepts.people import JOINTS, Cue, Cues, Engagement, People, Person, Sighting

_LEAN = 0.08
"""Of the distance, since one camera judges that less surely further off."""
_TWITCH_M, _GESTURE_M, _TWITCHES = 0.025, 0.15, 5
_ARMS = [(JOINTS.index(f"{side}_shoulder"), JOINTS.index(f"{side}_wrist")) for side in ("left", "right")]
FORGET_AFTER_S = 15.0


class PostureCues:
    """One person's, while they stand at the desk. A step in or back counts as a lean."""

    def __init__(self) -> None:
        self._distance, self._restlessness = Neutral(4.0), Neutral(20.0)
        self._in, self._away, self._fidget = EdgeTrigger(0.4), EdgeTrigger(0.4), EdgeTrigger(0.3)
        self._hands = [(Swings(2.0), Swings(2.0)) for _ in _ARMS]

    @property
    def ready(self) -> bool:
        return bool(self._distance.values)

    def read(self, t: float, person: Person, distance: float | None) -> Iterator[Cue]:
        """`distance` is that of their head, on any scale."""
        if distance is not None:
            if self._distance.values:
                further = distance / self._distance.values[0] - 1
                if self._in.fires(t, further < -_LEAN):
                    yield "lean in"
                if self._away.fires(t, further > _LEAN):
                    yield "lean away"
            self._distance.note(t, (distance,), (self._in, self._away))
        if (twitches := max(self._twitches(t, person), default=None)) is not None:
            usual = self._restlessness.values[0] if self._restlessness.values else math.inf
            if self._fidget.fires(t, twitches >= usual + _TWITCHES):
                yield "fidget"
            self._restlessness.note(t, (twitches,))

    def _twitches(self, t: float, person: Person) -> Iterator[int]:
        """For each hand in view, its small movements to and fro, sideways or up and down."""
        for joints, (sideways, upwards) in zip(_ARMS, self._hands, strict=True):
            shoulder, wrist = (person.skeleton[joint] if person.skeleton else None for joint in joints)
            if shoulder and wrist:
                sideways.note(t, wrist[1] - shoulder[1])
                upwards.note(t, wrist[2] - shoulder[2])
                is_small = max(sideways.span, upwards.span) < _GESTURE_M
                yield is_small * max(len(sideways.legs(_TWITCH_M)), len(upwards.legs(_TWITCH_M)))


@dataclass
class _Reading:
    seen_at: float = 0.0
    face: FaceCues = field(default_factory=FaceCues)
    posture: PostureCues = field(default_factory=PostureCues)


class CueReader:
    """A neutral is learned from first sight and goes when its owner does. Only those who face the desk are reported."""

    def __init__(self) -> None:
        self._readings: dict[int, _Reading] = {}

    def update(self, people: People, sightings: list[Sighting]) -> Iterator[Cues]:
        t = people.t
        self._readings = {id_: one for id_, one in self._readings.items() if t - one.seen_at < FORGET_AFTER_S}
        meshes = {one.id: one.face for one in sightings if isinstance(one, Landmarked)}
        for person in people.people:
            reading = self._readings.get(person.id) or self._readings.setdefault(person.id, _Reading())
            reading.seen_at, mesh = t, meshes.get(person.id)
            names = [] if mesh is None else list(reading.face.read(t, mesh))
            if person.engagement is Engagement.ENGAGED:
                was_ready = reading.posture.ready
                names += reading.posture.read(t, person, _distance(person, meshes))
                if names or reading.posture.ready != was_ready:
                    yield Cues(tuple(names), "camera", person.id)
            elif reading.posture.ready:
                reading.posture = PostureCues()


def _distance(person: Person, meshes: dict[int, Floats | None]) -> float | None:
    """In a picture, the size of the face shows a lean at once, where the smoothed distance takes seconds."""
    if person.id not in meshes:
        return max(math.hypot(*person.head[:2]), 0.1)
    mesh = meshes[person.id]
    return 1 / span if mesh is not None and (span := eyes_px(mesh)) >= LEAST_EYES_PX else None
