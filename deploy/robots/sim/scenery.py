"""What stands still in the lobby, and the robot's looks."""

import importlib.util
from collections.abc import Iterator

import mujoco
import numpy as np

from knowledge.bodies import icub
from knowledge.bodies.anatomy import BASE, DeskBlock, Geom
from knowledge.bodies.kinematics import Body
from knowledge.bodies.model import skeleton
from perception.arrays import Floats
from perception.percepts.base import Point

UNSEEN = 2
"""The geom group that the robot's own camera skips: its head, and what the head hides."""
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
    for shape in _room(body.desk):
        _add(spec, shape)
    spec.add_material(name="glow", emission=0.35, specular=0)
    _add(spec, _block((-2, 7), 5, (3.2, 3.3), "#f7f8fa")).material = "glow"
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


def _add_wood(spec: mujoco.MjSpec, colour: str) -> str:
    """A material of planks in differing shades, with wavy growth rings and fine fibres."""
    side, planks, random = 512, 5, np.random.default_rng(0)
    along, across = np.mgrid[:side, :side] / side
    plank = (across * planks).astype(int)
    wave = 0.012 * np.sin(9 * along + 5 * plank) + 0.004 * np.sin(31 * along + 40 * across)
    rings = (0.5 + 0.5 * np.sin(170 * (across + wave) + 3 * np.sin(23 * across))) ** 3
    dark = 0.16 * rings + random.uniform(0, 0.07, side) + random.uniform(0, 0.1, planks)[plank]
    pixels = 255 * rgba(colour)[:3] * (1 - dark[..., None] * (0.85, 1.0, 1.2))
    texture = spec.add_texture(name="wood", type=mujoco.mjtTexture.mjTEXTURE_2D, width=side, height=side, nchannel=3)
    texture.data = pixels.astype(np.uint8).tobytes()
    spec.add_material(name="wood", specular=0.1).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "wood"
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


Span = tuple[float, float]


def _block(x: Span, y: Span | float, z: Span, colour: str) -> Geom:
    low, high = np.array([x, y if isinstance(y, tuple) else (-y, y), z]).T
    return Geom(BASE, "box", tuple((low + high) / 2), tuple((high - low) / 2), colour)


def _room(desk: DeskBlock) -> Iterator[Geom]:
    yield _block((desk.far - 0.05, desk.far - 0.02), desk.half_width - 0.02, (0, desk.height - 0.04), "#7d5f44")
    yield _block((-2, 7), 5, (-0.1, 0), "#b9b4aa")
    yield _block((1.6, 6.9), 0.9, (0, 0.005), "#8fa5b3")
    yield _block((7, 7.1), 5, (0, 3.2), "#dfe3e0")
    yield _block((-2.1, -2), 5, (0, 3.2), "#6f9aa3")
    yield _block((6.96, 7), 1.05, (0, 2.4), "#b4bcc4")
    for sign in (1, -1):
        yield _block((-2, 7), (sign * 5 - 0.05, sign * 5 + 0.05), (0, 3.2), "#e4e6e2")
        yield _block((desk.near + 0.02, desk.far - 0.02), _around(sign * 0.66, 0.02), (0, 0.71), "#7d5f44")
        yield _block((6.93, 7), _around(sign * 0.5, 0.46), (0.1, 2.32), "#cdeaff")
        yield _block((6.96, 7), _around(sign * 3.2, 1.2), (0.9, 2.4), "#cdeaff")
        yield _block((3, 5), _around(sign * 4.5, 0.35), (0.1, 0.45), "#4f7c82")
        yield _block((3, 5), _around(sign * 4.85, 0.1), (0.45, 0.85), "#4f7c82")
        yield _block((1, 2.4), _around(sign * 4.95, 0.02), (1.3, 2.2), "#7fa6c9")
        yield from _plant((6.4, sign * 1.6, 0.0))


def _around(middle: float, half: float) -> Span:
    return middle - half, middle + half


def _plant(at: Point) -> Iterator[Geom]:
    x, y, _ = at
    yield Geom(BASE, "cylinder", (x, y, 0.22), (0.2, 0.2, 0.22), "#f0eee9")
    yield Geom(BASE, "ellipsoid", (x, y, 1.0), (0.3, 0.3, 0.62), "#4c8250")
