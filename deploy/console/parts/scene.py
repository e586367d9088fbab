"""What the camera sees, and the robot in 3D."""

import base64

import numpy as np

from behaviours.perceiving.robot import POSTURE
from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.console.widget import Widget
from deploy.robots.robot import bodies
from knowledge.bodies import Body
from perception.percepts.base import Point
from perception.percepts.frames import Camera
from perception.percepts.people import Person

_BONES = ((1, 2), (2, 3), (7, 8), (8, 9), (4, 5), (5, 6), (10, 11), (11, 12), (1, 7), (4, 10), (1, 4), (7, 10))
_PICTURE = (480, 640)


class _Picture(Widget, component="camera.js"):
    pass


class _Lobby(Widget, component="lobby.js"):
    pass


class CameraView(Panel):
    """No picture is ever stored, so the past shows the skeletons alone."""

    every_s = 0.09

    def build(self) -> None:
        self._bodies = bodies(self.run.site)
        self._picture = _Picture()

    def show(self, view: View) -> None:
        if self.viewer.hidden:
            return
        if view.live and (jpeg := self.picture()):
            self._picture.show(source="data:image/jpeg;base64," + base64.b64encode(jpeg).decode())
            return
        robot = _body_of(view, self._bodies)
        camera = robot.camera(view[POSTURE].joints) if robot else Camera()
        people = [
            {
                "bones": camera.project(np.reshape(_bones(person), (-1, 2, 3)), _PICTURE).round().tolist(),
                "head": camera.project(np.array(person.head), _PICTURE).round().tolist(),
                "radius": round(0.11 * camera.focal_px(_PICTURE) / max(person.distance_m, 0.3)),
                "label": f"{person.id}: {person.distance_m:.1f} m, {person.engagement}",
            }
            for person in view.moment.people
        ]
        self._picture.show(people=people, note="No picture yet" if view.live else "Pictures are never stored")


class RobotView(Panel):
    every_s = 0.09

    def build(self) -> None:
        self._lobby, self._bodies = _Lobby(), bodies(self.run.site)

    def show(self, view: View) -> None:
        robot, people = _body_of(view, self._bodies), view.moment.people
        if self.viewer.hidden or robot is None:
            return
        if self.changed(robot.name, what="body"):
            shapes = [(shape.kind, shape.size, shape.colour) for shape in robot.shapes]
            self._lobby.run_method("build", shapes, vars(robot.desk))
        if self.changed(view[POSTURE], people):
            placed = robot.placed(view[POSTURE].joints)
            self._lobby.show(
                poses=np.round([np.column_stack([turn, centre]).ravel() for _, centre, turn in placed], 3).tolist(),
                people=[(person.head, _bones(person), person.id == view.moment.serving) for person in people],
            )


def _body_of(view: View, known: list[Body]) -> Body | None:
    """Told by its joints' names, which a recording has too."""
    joints = view[POSTURE].joints
    return next((robot for robot in known if joints.keys() & robot.names), None)


def _bones(person: Person) -> list[tuple[Point, Point]]:
    ends = ((person.skeleton[a], person.skeleton[b]) for a, b in _BONES if person.skeleton)
    return [(start, end) for start, end in ends if start and end]
