"""The lobby as a camera sees it."""

import math
from typing import Any

import mujoco
import numpy as np

from deploy.robots.sim import graphics, scenery
from deploy.robots.sim.figure import draw
from deploy.robots.sim.stage import MOST_MANNEQUINS, MOST_PROPS, Prop, Stage
from knowledge.bodies import Body, body
from knowledge.bodies.anatomy import Angles
from perception.percepts.frames import Camera, Image

_OPENGL_AXES = np.array([[0.0, 0.0, -1.0], [-1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
_UNTOUCHED = mujoco.MjvPerturb()


class Lobby:
    """Call `render` from one thread only, since an OpenGL context belongs to a thread."""

    def __init__(self, robot: Body | str, wood: str | None = None) -> None:
        self.body = body(robot) if isinstance(robot, str) else robot
        self.model = scenery.scene(self.body, wood).compile()
        self.data = mujoco.MjData(self.model)
        self._hinges = [self.model.joint(name).qposadr[0] for name in self.body.names]
        self._scene = mujoco.MjvScene(self.model, self.model.ngeom + 120 * MOST_MANNEQUINS + MOST_PROPS)
        self._options, self._glow = mujoco.MjvOption(), self.model.mat_emission.copy()
        self._view = mujoco.MjvCamera()
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        self._gl: Any = None
        self._context: Any = None
        self._shown: object = None
        self._image: Image = np.empty((0, 0, 3), np.uint8)

    def render(
        self, stage: Stage, joints: Angles, width: int = 640, height: int = 480, camera: Camera | None = None
    ) -> Image:
        """The view from the robot's camera, or from another `camera`. Read-only, and reused while all is still."""
        shown = (stage.mannequins, stage.props, stage.light, dict(joints), width, height, camera)
        if shown == self._shown:
            return self._image
        self._options.geomgroup[scenery.UNSEEN] = camera is not None
        camera = camera or self.body.camera(joints)
        self._pose(joints, camera, height / max(width, height))
        self.model.mat_emission = self._glow * np.mean(stage.light)
        for mannequin in stage.mannequins:
            draw(self._scene, mannequin, camera, (height, width))
        for prop in stage.props:
            self._draw(prop)
        # Last, so that the walls are not painted where something hides them.
        mujoco.mjv_addGeoms(self.model, self.data, self._options, _UNTOUCHED, mujoco.mjtCatBit.mjCAT_ALL, self._scene)
        for light in self._scene.lights[: self._scene.nlight]:
            light.ambient *= stage.light
            light.diffuse *= stage.light
            light.specular *= stage.light
        self._image, self._shown = self._paint(width, height), shown
        return self._image

    def _pose(self, joints: Angles, camera: Camera, aspect: float) -> None:
        model, data = self.model, self.data
        data.qpos[self._hinges] = self.body.hinges(self.body.vector(joints))
        model.cam_pos[0], model.cam_quat[0] = camera.position, scenery.quaternion(camera.rotation @ _OPENGL_AXES)
        model.cam_fovy[0] = 2 * math.degrees(math.atan(aspect * math.tan(math.radians(camera.field_of_view_deg) / 2)))
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        mujoco.mjv_updateScene(model, data, self._options, None, self._view, 0, self._scene)

    def _draw(self, prop: Prop) -> None:
        geom, rotation = self._scene.geoms[self._scene.ngeom], np.empty(9)
        mujoco.mju_quat2Mat(rotation, np.array(prop.turn, float))
        size, centre = np.divide(prop.size, 2), np.array(prop.centre)
        mujoco.mjv_initGeom(geom, mujoco.mjtGeom.mjGEOM_BOX, size, centre, rotation, scenery.rgba(prop.colour))
        self._scene.ngeom += 1

    def _paint(self, width: int, height: int) -> Image:
        if self._gl is None:
            self._gl = graphics.open_context()
            self._context = mujoco.MjrContext(self.model, mujoco.mjtFontScale.mjFONTSCALE_50)
            graphics.simplify_filtering(self._context.texture[: self.model.ntex])
        self._gl.make_current()
        if (self._context.offWidth, self._context.offHeight) != (width, height):
            mujoco.mjr_resizeOffscreen(width, height, self._context)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        viewport, upside_down = mujoco.MjrRect(0, 0, width, height), np.empty((height, width, 3), np.uint8)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(upside_down, None, viewport, self._context)
        image = upside_down[::-1].copy()
        image.flags.writeable = False
        return image

    def close(self) -> None:
        """Give back the graphics memory now, which matters only to a process that makes many lobbies."""
        if self._gl is not None:
            self._gl.make_current()
            self._context.free()
            self._gl.free()
            self._gl = None
