"""People in a stream of frames."""

import itertools

from perception.people import detectors, face, hands
from perception.people.body import SHOULDERS, Body, pose_network, read_body
from perception.people.crops import length
from perception.people.landmarks import Landmarked
from perception.people.networks import network
from perception.people.search import Search
from perception.people.settings import VisionSettings
from perception.people.track import LEAST_SCORE, Track
from perception.percepts.frames import Frame


class PeopleFinder:
    def __init__(self, settings: VisionSettings) -> None:
        self._settings = settings
        self._tracks: list[Track] = []
        self._search = Search()
        self._ids = itertools.count(1)
        pose_network()
        for name in detectors.PEOPLE, detectors.FACES, face.MESH, hands.LANDMARKS, hands.RECROP:
            network(name)

    def find(self, frame: Frame) -> list[Landmarked]:
        kept = []
        for track in self._tracks:
            track.turn_with(frame)
            body = track.look(frame)
            if body.score > LEAST_SCORE and not any(_same(body, o.body) for o in kept):
                track.accept(body, frame)
                kept.append(track)
            else:
                self._search.hurry(frame.t)
        for c in self._search.candidates(frame, [t.body for t in kept]):
            if c.score < 0.5 or len(kept) >= 4 or any(length(c.head - t.body.head) < c.head_px for t in kept):
                continue
            body = read_body(frame.image, c.crop)
            if body.score > LEAST_SCORE and not any(_same(body, o.body) for o in kept):
                kept.append(Track(body, frame))
                kept[-1].id = next(self._ids)
        self._tracks = kept
        for track in kept:
            track.read_face(frame)
            for hand in track.carry_hands(frame):
                if hand.overdue(frame.t) >= 1:
                    hand.read(frame.t, frame.image, track.body)
        return [track.sighting(frame) for track in kept]


def _same(a: Body, b: Body) -> bool:
    return a.apart_m(b, SHOULDERS) < 0.15
