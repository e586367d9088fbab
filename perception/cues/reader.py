"""The cues of everyone at the desk."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from perception.arrays import Floats
from perception.cues.face import LEAST_EYES_PX, FaceCues, eyes_px
from perception.cues.posture import PostureCues
from perception.people.landmarks import Landmarked
from perception.percepts.cues import Cues
from perception.percepts.people import Engagement, People, Person, Sighting

FORGET_AFTER_S = 15.0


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
