"""People in a stream of frames: follow those already known, and look for others now and then.

Someone who was hidden, or from whom the robot looked away, gets their id back. No face is recognised.
"""

import itertools
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import cv2

from perception.arrays import Floats
from perception.people import detectors, face, hands
from perception.people.body import (
    BodyLandmarks,
    Head,
    body_crop,
    lobby_point,
    own_columns,
    pose_network,
    read_body,
    shows,
)
from perception.people.detectors import PersonDetection, Search
from perception.people.engagement import FORGET_AFTER_S
from perception.people.fixtures import Fixtures
from perception.people.networks import inside, length, network
from perception.people.settings import VisionSettings
from perception.people.track import LEAST_SCORE, Track, unlikeness
from perception.percepts.frames import Frame, Landmarked

HIDDEN_FOR_S = 4.0
"""How long an id is kept while the place where it was lost is in plain view."""
HANDS_OF = 2
"""Hands cost the most, so only the nearest people's are read."""
_RETRY_FOR_S = 0.25
"""How long someone who has vanished is looked for where they were."""
_PROVE_WITHIN_S = 0.5
_TILTING_RAD, _SETTLING_S = 0.02, 1.0
_CLEAR_FACE = _CLEAR_BODY = 0.7
_NEARER = 0.8
"""In a crowd a newcomer takes the farthest person's track when within this share of their distance."""


@dataclass
class _Lost:
    track: Track
    missed_s: float = 0.0
    was_out_of_view: bool = False


class Identities:
    def __init__(self) -> None:
        self._lost: list[_Lost] = []
        self._ids = itertools.count(1)
        self._t = 0.0

    @property
    def lost(self) -> list[Track]:
        return [lost.track for lost in self._lost]

    def lose(self, track: Track) -> None:
        self._lost.append(_Lost(track))

    def age(self, frame: Frame, present: list[Track]) -> None:
        """Forget those who walked off or should have shown by now, but not those who stood hidden or out of view."""
        elapsed, self._t, shape = frame.t - self._t, frame.t, frame.image.shape
        for lost in self._lost:
            behind = any(lost.track.depth - t.depth > 0.2 and t.offset_m(lost.track.head)[0] < 0.4 for t in present)
            # The last sighting misleads, as the pose model keeps a head in the picture while the camera turns away.
            pixel = frame.camera.project(lost.track.usual_head, shape)
            lost.was_out_of_view |= not inside(pixel, shape)
            # A robot that looks down at the desk loses those who step up to it, or lean over it.
            if lost.track.is_walking and not pixel[1] < 0:
                lost.missed_s += elapsed * (1 if behind else 2)
            elif inside(pixel, shape) and not behind:
                lost.missed_s += elapsed
        self._lost = [
            lost
            for lost in self._lost
            if lost.missed_s < HIDDEN_FOR_S and frame.t - lost.track.seen_at < FORGET_AFTER_S
        ]

    def is_in_doubt(self, track: Track) -> bool:
        """Whether a newcomer stands where the robot left someone, but in other colours, and so needs another look.

        The first skeletons from a camera that is still turning back are too rough to find the chest.
        """
        if track.seen_at - track.born >= _PROVE_WITHIN_S or any(_mismatch(one, track) <= 1 for one in self.lost):
            return False
        return any(lost.was_out_of_view and _moved(lost.track, track) < 1 for lost in self._lost)

    def name(self, track: Track) -> bool:
        """Give the track the id of whoever was lost about here in those colours, or a new one. True if it is new."""
        best = min(self._lost, key=lambda lost: _mismatch(lost.track, track), default=None)
        if best is None or _mismatch(best.track, track) > 1:
            track.id = next(self._ids)
            return True
        self._lost.remove(best)
        track.id, track.has_walked, track.size = best.track.id, best.track.has_walked, best.track.size
        track.has_returned = True
        if best.track.figure == "person" and best.track.has_walked:
            track.figure = "person"
        return False


def _gone_s(before: Track, now: Track) -> float:
    return min(now.seen_at - before.seen_at, 1.5)


def _moved(before: Track, now: Track) -> float:
    """As a share of how far they could have, in the time that they were gone."""
    gone_s, (aside, along) = _gone_s(before, now), now.offset_m(before.head)
    return max(aside / (0.6 + 1.2 * gone_s), along / (0.4 * now.depth + 0.6 * gone_s))


def _mismatch(before: Track, now: Track) -> float:
    """Under 1 for the same person. The longer they were gone, the more colours count."""
    unlike = unlikeness(before.colours, now.colours) / (0.3 - 0.08 * _gone_s(before, now))
    return _moved(before, now) ** 2 + unlike**2


@cache
def _second_thread() -> ThreadPoolExecutor:
    """Loads the models, and returns the thread that reads hands and spare bodies while the caller's reads the rest."""
    cv2.setNumThreads(1)  # Its pool spins for longer than these small pictures take.
    pose_network()
    for name in detectors.PEOPLE, detectors.FACES, detectors.PALMS, face.MESH:
        network(name)
    for name in hands.LANDMARKS, hands.QUICK_LANDMARKS, hands.RECROP:
        network(name)
    return ThreadPoolExecutor(1, "vision")


class PeopleFinder:
    """Finders share one copy of the models, so call them all from one thread."""

    def __init__(self, settings: VisionSettings) -> None:
        self._most = settings.most_people
        self._tracks: list[Track] = []
        self._bystanders: list[Head] = []
        """Faces that the last search saw, and that have no track."""
        self._search, self._identities, self._fixtures = Search(), Identities(), Fixtures(settings)
        self._thread = _second_thread()
        self._tilt: float | None = None
        self._tilted_at = -math.inf

    @property
    def deserted(self) -> bool:
        return self._search.deserted

    def find(self, frame: Frame) -> list[Landmarked]:
        """Everyone seen in this frame, nearest first."""
        before, self._tilt = self._tilt, frame.camera.tilt
        if before is not None and abs(self._tilt - before) > _TILTING_RAD:
            self._tilted_at = frame.t
        for track in self._tracks:
            track.turn_with(frame)
        named = [track for track in self._tracks if track.id]
        # Asked first, since it goes by the hands, and the same pictures should always give the same people.
        resting = [track for track in named if track.can_skip(frame)]
        hands_read = self._thread.submit(_follow_hands, frame, named)
        for track in named:
            track.read_face(frame)
        heads = [track.head_px for track in self._tracks] + self._bystanders
        looks = self._look(frame, [track for track in self._tracks if track not in resting], heads)
        candidates = self._search.candidates(frame, [track.body for track in self._tracks])
        hands_read.result()

        seen = self._follow(frame, looks, resting)
        if candidates is not None:
            self._admit(frame, candidates, seen)
        present = self._settle(frame, seen)
        for track in present[:HANDS_OF]:
            track.seek_hands(frame, present)
        for track in present[HANDS_OF:]:
            track.arms.give_up()
        return [track.sighting(frame) for track in present]

    def _look(self, frame: Frame, tracks: list[Track], heads: list[Head]) -> list[tuple[Track, float, BodyLandmarks]]:
        """Once it has read the hands, the second thread takes bodies from the far end, until the two threads meet."""
        offered = {track: self._thread.submit(track.look, frame, heads) for track in reversed(tracks[1:])}
        own = {track: track.look(frame, heads) for track in tracks if track not in offered or offered[track].cancel()}
        return [(track, *(own[track] if track in own else offered[track].result())) for track in tracks]

    def _follow(
        self, frame: Frame, looks: list[tuple[Track, float, BodyLandmarks]], resting: list[Track]
    ) -> list[Track]:
        """The tracks that found their person. Of two that found the same one, the likelier keeps them."""
        seen = list(resting)
        for track, doubt, body in sorted(looks, key=lambda look: (not look[0].id, look[1])):
            if doubt <= 1 and not _is_taken(body, seen):
                track.accept(body, frame)
                seen.append(track)
            elif track.id:
                self._search.hurry(frame.t)
        return seen

    def _admit(self, frame: Frame, candidates: list[PersonDetection], seen: list[Track]) -> None:
        """Add a track to `seen` for each candidate who is new, near enough, and has a body."""
        faces = [Head(c.head, c.px_per_m) for c in candidates if c.face_score > _CLEAR_FACE]
        # The person detector frames a body best, but blurs a row of people into one.
        in_a_row = len(faces) > 1
        for candidate in sorted(candidates, key=lambda c: ((c.face_score > _CLEAR_FACE) != in_a_row, -c.px_per_m)):
            if self._is_worth_a_look(frame, candidate, seen) and (newcomer := self._try(frame, candidate, faces, seen)):
                seen.append(newcomer)
        self._bystanders = [face for face in faces if not any(_is_head_of(face.pixel, track.body) for track in seen)]

    def _is_worth_a_look(self, frame: Frame, candidate: PersonDetection, seen: list[Track]) -> bool:
        if any(_is_head_of(candidate.head, track.body, 0.15 if candidate.face_score else 0.28) for track in seen):
            return False
        depth = frame.camera.focal_px(frame.image.shape) / candidate.px_per_m
        return self._has_room_for(frame, lobby_point(candidate.head, depth, frame), seen)

    def _has_room_for(self, frame: Frame, head: Floats, seen: list[Track]) -> bool:
        nearer = sum(_NEARER * track.distance_m < length(head[:2]) for track in seen)
        return nearer < self._most and not self._fixtures.hides(frame, head)

    def _try(self, frame: Frame, candidate: PersonDetection, faces: list[Head], seen: list[Track]) -> Track | None:
        others = faces + [track.head_px for track in seen] if candidate.face_score else []
        columns = own_columns(Head(candidate.head, candidate.px_per_m), others, frame.image.shape[1])
        body = read_body(frame.image, candidate.crop, columns)
        if body.score < LEAST_SCORE or not shows(body, frame) or _is_taken(body, seen):
            return None
        # A detector frames a body roughly, and the skeleton would otherwise slide into place over the first frames.
        settled = read_body(frame.image, body_crop(*body.frame_points), columns)
        if settled.score >= LEAST_SCORE and settled.clarity > min(body.clarity, _CLEAR_BODY) and shows(settled, frame):
            body = settled
        if _is_taken(body, seen):
            return None
        track = Track(body, frame, has_face=any(_is_head_of(face.pixel, body) for face in faces))
        return track if track.evidence > -1 and self._has_room_for(frame, track.head, seen) else None

    def _is_phantom(self, frame: Frame, track: Track, seen: list[Track]) -> bool:
        if frame.t - self._tilted_at < _SETTLING_S and any(track.is_double_of(other) for other in seen):
            return True
        owners = [track] if track.id else self._identities.lost
        is_headless = any(track.is_body_of(owner, frame) for owner in owners)
        return is_headless or track.is_on_the_desk(frame) or track.is_lone_hand(frame)

    def _settle(self, frame: Frame, seen: list[Track]) -> list[Track]:
        """Name the tracks that have proved themselves and end the failed ones. Returns those to report."""
        missing = [track for track in self._tracks if track.id and track not in seen]
        for phantom in [track for track in seen if self._is_phantom(frame, track, seen)]:
            seen.remove(phantom)
            if phantom.id and (phantom.figure == "person" or phantom.has_returned):
                # Their track slid down to their arms as the camera did. They still stand where they stood.
                phantom.head = next((x.head for x in seen if phantom.is_double_of(x)), phantom.usual_head)
                self._identities.lose(phantom)
        proven = [t for t in seen if t.id or (t.evidence >= 1 and not self._identities.is_in_doubt(t))]
        on_trial = [t for t in seen if t not in proven and t.evidence > -1 and frame.t - t.born < _PROVE_WITHIN_S]
        proven = sorted((t for t in proven if not self._fixtures.claims(frame, t)), key=lambda t: t.distance_m)
        present, crowded_out = proven[: self._most], proven[self._most :]
        newcomers = [track for track in present if not track.id]
        # A newcomer may be one of the missing, found again by the detectors.
        awaited = [] if newcomers else [track for track in missing if frame.t - track.seen_at < _RETRY_FOR_S]
        for track in missing + crowded_out:
            if track.id and track not in awaited:
                self._identities.lose(track)
        self._identities.age(frame, present)
        for track in newcomers:
            if self._identities.name(track):
                self._fixtures.appeared(frame, track)
        for track in present:
            self._fixtures.judge(frame, track, present)
        self._tracks = present + awaited + on_trial
        return present


def _follow_hands(frame: Frame, tracks: list[Track]) -> None:
    due = [hand for track in tracks for hand in track.arms.carry(frame, track.body)]
    for hand in due:
        hand.read_again(frame.t, frame.image, hurried=len(due) > 1)


def _is_taken(body: BodyLandmarks, tracks: list[Track]) -> bool:
    return any(body.is_same(track.body) for track in tracks)


def _is_head_of(pixel: Floats, body: BodyLandmarks, within_m: float = 0.15) -> bool:
    return length(pixel - body.head) < within_m * body.px_per_m
