"""What stands still in the lobby, and the robot's looks."""

import importlib.util
from collections.abc import Iterator

import mujoco
import numpy as np

from deploy.robots.sim.surfaces import BENCHES, PLANTS, Span, Surface, around, surfaces
from knowledge.bodies import icub
from knowledge.bodies.anatomy import BASE, DeskBlock, Geom, point, turn
from knowledge.bodies.kinematics import Body
from knowledge.bodies.model import skeleton
from perception.arrays import Floats
from perception.percepts.frames import Image

UNSEEN = 2
"""The geom group that the robot's own camera skips: its head, and what the head hides."""
GLOW = 0.42
"""What the floor, walls and ceiling give off, so that the light painted on them outweighs the lamps."""
_OAK = "#b98f62"
_ICUB_LINKS = {"torso_1": "torso_pitch", "torso_2": "torso_roll", "chest": "torso_yaw"}


def rgba(colour: str) -> Floats:
    return np.array([byte / 255 for byte in bytes.fromhex(colour[1:] + "ff")])


def quaternion(rotation: Floats) -> Floats:
    result = np.empty(4)
    mujoco.mju_mat2Quat(result, np.ravel(rotation))
    return result


def scene(body: Body, wood: str | None = None) -> mujoco.MjSpec:
    """The furnished lobby with the robot in it. Only the geom named "desk" collides. `wood` is a colour."""
    spec = skeleton(body)
    spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0
    spec.visual.quality.numslices, spec.visual.quality.numstacks, spec.visual.quality.numquads = 14, 8, 1
    spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1.0, 0.03, 40.0
    light = spec.visual.headlight
    light.ambient, light.diffuse, light.specular = (0.55, 0.55, 0.55), (0.25, 0.25, 0.25), (0.2, 0.18, 0.16)
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=(0.55, -0.3, -0.78),
        diffuse=(0.4, 0.39, 0.36),
        specular=(0, 0, 0),
        castshadow=False,
    )
    spec.worldbody.add_camera(name="view")
    spec.add_material(name="matt", specular=0)
    for shape in _furniture(body.desk):
        _add(spec, shape)
    for number, surface in enumerate(surfaces(body.desk)):
        _add_surface(spec, f"surface {number}", surface)
    desk = body.desk
    top = _add(spec, _block((desk.near, desk.far), desk.half_width, (desk.height - 0.04, desk.height), "#e6e1d8"))
    top.name, top.contype, top.conaffinity = "desk", 1, 1
    if wood:
        top.material, top.rgba = _add_wood(spec, wood), np.ones(4)
    meshed = _add_icub_meshes(spec) if body is icub.ICUB and importlib.util.find_spec("icub_models") else set()
    arms = body.parts["left_arm"] + body.parts["right_arm"]
    for shape in body.shapes:
        if shape.link not in meshed or shape is icub.STAND:
            _add(spec, shape).group = 0 if shape.link in arms else UNSEEN
    return spec


def _add(spec: mujoco.MjSpec, shape: Geom) -> mujoco.MjsGeom:
    size = (shape.size[0], shape.size[2], 0) if shape.kind in ("capsule", "cylinder") else shape.size
    return spec.body(shape.link).add_geom(
        type=getattr(mujoco.mjtGeom, f"mjGEOM_{shape.kind.upper()}"),
        size=size,
        pos=shape.centre,
        quat=quaternion(shape.rotation),
        rgba=rgba(shape.colour),
        material="matt",
        contype=0,
        conaffinity=0,
    )


def _add_surface(spec: mujoco.MjSpec, name: str, surface: Surface) -> None:
    _add_painted(spec, name, np.asarray(surface.picture)).emission = GLOW
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        size=(*surface.half_size, 1),
        pos=surface.centre,
        quat=quaternion(surface.axes),
        material=name,
        contype=0,
        conaffinity=0,
    )


def _add_painted(spec: mujoco.MjSpec, name: str, pixels: Image) -> mujoco.MjsMaterial:
    height, width, _ = pixels.shape
    texture = spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height, nchannel=3)
    texture.data = pixels.tobytes()
    material = spec.add_material(name=name, specular=0)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    return material


def _add_wood(spec: mujoco.MjSpec, colour: str) -> str:
    """A material of planks in differing shades, with wavy growth rings and fine fibres."""
    side, planks, random = 512, 5, np.random.default_rng(0)
    along, across = np.mgrid[:side, :side] / side
    plank = (across * planks).astype(int)
    wave = 0.012 * np.sin(9 * along + 5 * plank) + 0.004 * np.sin(31 * along + 40 * across)
    rings = (0.5 + 0.5 * np.sin(170 * (across + wave) + 3 * np.sin(23 * across))) ** 3
    dark = 0.16 * rings + random.uniform(0, 0.07, side) + random.uniform(0, 0.1, planks)[plank]
    pixels = 255 * rgba(colour)[:3] * (1 - dark[..., None] * (0.85, 1.0, 1.2))
    _add_painted(spec, "wood", pixels.astype(np.uint8)).specular = 0.1
    return "wood"


def _add_icub_meshes(spec: mujoco.MjSpec) -> set[str]:
    """Dress iCub in the covers from icub-models, and return the links so dressed.

    Head and hands keep their plain shapes, because the model has neither eyes nor fingers that move.
    """
    import icub_models

    share = icub_models.get_models_path().parents[1]
    urdf = icub_models.get_model_file("iCubGazeboV2_7").read_text().replace("package://", f"{share}/")
    # MuJoCo would keep 65 MB of meshes that are read only once.
    mujoco.mj_setCacheCapacity(mujoco.mj_getCache(), 0)
    source = mujoco.MjSpec.from_string(urdf)
    source.compiler.fusestatic = False
    model = source.compile()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    links = _ICUB_LINKS | {"root_link": BASE}
    for s in "lr":
        links |= {f"{s}_{name}": BASE for name in ("hip_2", "upper_leg", "lower_leg", "ankle_2")}
        links |= {f"{s}_shoulder_2": f"{s}_shoulder_roll", f"{s}_upper_arm": f"{s}_shoulder_yaw"}
        links[f"{s}_forearm"] = f"{s}_wrist_prosup"
    for name, link in links.items():
        geom = data.geom(model.body(name).geomadr[0])
        mesh = model.mesh(model.geom_dataid[geom.id])
        vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]] @ geom.xmat.reshape(3, 3).T + geom.xpos
        spec.add_mesh(
            name=name,
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
            uservert=(vertices * (-1, -1, 1) + (0, 0, icub.WAIST)).ravel(),
            userface=model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]].ravel(),
        )
        spec.body(link).add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=name,
            rgba=rgba(icub.RED if name.endswith(("chest", "upper_arm", "upper_leg")) else icub.WHITE),
            contype=0,
            conaffinity=0,
            group=0 if name.endswith("forearm") else UNSEEN,
        )
    return set(links.values())


def _block(x: Span, y: Span | float, z: Span, colour: str) -> Geom:
    low, high = np.array([x, y if isinstance(y, tuple) else (-y, y), z]).T
    return Geom(BASE, "box", tuple((low + high) / 2), tuple((high - low) / 2), colour)


def _furniture(desk: DeskBlock) -> Iterator[Geom]:
    under = desk.height - 0.04
    yield _block((desk.far - 0.05, desk.far - 0.02), desk.half_width - 0.02, (0, under), _OAK)
    for sign in (1, -1):
        yield _block((desk.near + 0.02, desk.far - 0.02), around(sign * 0.66, 0.02), (0, under), _OAK)
    for along, across in BENCHES:
        yield _block(along, across, (0.1, 0.45), "#5d949b")
        yield _block(along, around(max(across, key=abs), 0.1), (0.45, 0.85), "#5d949b")
    for x, y in PLANTS:
        yield Geom(BASE, "cylinder", (x, y, 0.22), (0.2, 0.2, 0.22), "#f0eee9")
        for leaf, green in enumerate(("#4c8250", "#5f9a5c", "#3f7247", "#6aa565", "#4c8250")):
            tilt = turn((0, 0, 1), 1.26 * leaf) @ turn((0, 1, 0), 0.16 + 0.07 * (leaf % 3))
            yield Geom(BASE, "ellipsoid", point((x, y, 0.35) + 0.55 * tilt[:, 2]), (0.04, 0.12, 0.58), green, tilt)
