"""All that the desk makes of people: the same code for a camera, a file and the simulator."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from perception.cues.reader import CueReader
from perception.gestures.reader import GestureReader
from perception.people.engagement import EngagementJudge
from perception.people.falls import FallDetector
from perception.people.settings import VisionSettings
from perception.percepts.base import Input
from perception.percepts.frames import Camera, Frame, Image, Landmarked
from perception.percepts.people import Gesture, Mouths, People, Sighting

if TYPE_CHECKING:
    from perception.people.finder import PeopleFinder


class Watcher:
    """Give it one stream, in order of time. Each instant brings a `People`, then all else that was seen."""

    def __init__(self, settings: VisionSettings, folder: Path = Path()) -> None:
        """`folder` is the site's, which paths in the settings start from."""
        self._settings = settings
        self._judge = EngagementJudge(settings)
        self._reader = GestureReader(folder / settings.gesture_model if settings.gesture_model else None)
        self._cues = CueReader() if settings.read_faces else None
        self._falls = FallDetector() if settings.watch_for_falls else None
        self._people = People(0.0, ())
        self._under_way: dict[int, str] = {}
        self.landmarks: list[Landmarked] = []
        """Of the last frame."""

    @cached_property
    def _finder(self) -> "PeopleFinder":
        # Imported late, so that watching skeletons never pays for OpenCV and the models.
        from perception.people.finder import PeopleFinder

        return PeopleFinder(self._settings)

    @property
    def deserted(self) -> bool:
        """Whether the pictures have shown nobody, and no movement, for some time."""
        return self._finder.deserted

    def warm_up(self) -> None:
        """Load the models now, and not on the first frame."""
        _ = self._finder

    def see(self, frame: Frame) -> list[Input]:
        self.landmarks = self._finder.find(frame)
        return self.observe(frame.t, list(self.landmarks), frame.camera)

    def observe(self, t: float, sightings: list[Sighting], camera: Camera | None = None) -> list[Input]:
        """The second half of `see`, for skeletons that come without pixels. `camera` is the desk's, if it saw them."""
        self._people = self._judge.update(t, sightings)
        cues = self._cues.update(self._people, sightings) if self._cues else ()
        openings = {one.id: one.mouth for one in sightings if one.mouth is not None}
        mouths = [Mouths(t, openings)] if openings else []
        # A fight or a fall on a screen is none of the desk's business.
        sightings = [one for one in sightings if one.figure != "framed"]
        falls = self._falls.update(t, sightings, camera) if self._falls else ()
        return [self._people, *self._noted(self._reader.update(t, sightings, camera)), *falls, *cues, *mouths]

    def finish(self) -> list[Input]:
        """The gestures and falls still under way when the stream ends."""
        return [*self._noted(self._reader.finish()), *(self._falls.finish() if self._falls else ())]

    def _noted(self, gestures: list[Gesture]) -> list[Gesture]:
        for gesture in gestures:
            if not gesture.finished:
                self._under_way[gesture.person] = gesture.label
            elif self._under_way.get(gesture.person) == gesture.label:
                del self._under_way[gesture.person]
        return gestures

    def overlay(self, frame: Frame) -> Image:
        """The frame last given to `see`, with what was seen in it."""
        from perception.people.overlay import draw

        return draw(frame.image, self.landmarks, self._people.people, self._under_way)
