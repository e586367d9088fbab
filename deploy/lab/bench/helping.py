"""What watching the desk, a prediction and planning a push cost, in CPU time."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from deploy.lab.figures import Figure, mean_ms
from deploy.lab.studies.helping.desks import CLIPS, KINDS
from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Prop, Stage
from knowledge.bodies.aiming import look_at
from knowledge.bodies.anatomy import DeskBlock
from knowledge.bodies.gate import Gate
from knowledge.bodies.icub import ICUB
from knowledge.bodies.pushing import DeskPath
from knowledge.bodies.silhouette import own_arms
from knowledge.helping.graph import ActionGraph, ActionNode, ActionStep
from perception.objects.finder import ThingFinder
from perception.objects.settings import COLOURS, MOST_KINDS
from perception.percepts.frames import Frame
from perception.sources.video import Video


def figures(data: Path | None) -> Iterator[Figure]:
    cv2.setNumThreads(1)
    yield _tracking("desk_tracking", _rendered(reaching=True))
    yield _tracking("desk_tracking_idle", _rendered(reaching=False))
    if data:
        for clip, (camera, desk, _) in CLIPS.items():
            video = islice(Video(data / "video" / f"sam2_{clip}.mp4", camera), 0, 180, 3)
            frames = [Frame(f.t, cv2.resize(f.image, (640, 360)).astype(np.uint8), camera) for f in video]
            yield _tracking(f"desk_tracking_{clip.partition('_')[2]}", frames, desk)
    for nodes in (10, 100_000):
        yield _predicting(nodes)
    gate = Gate(ICUB)

    def plan(i: int) -> object:
        return DeskPath(gate, {}, "right").push((0.33, -i / 100, 0.775), (0.45, -0.1, 0.775), or_nearest=False)

    plan(0)
    yield Figure("push_plan", mean_ms(plan, range(10)), "ms", 10)


def _rendered(*, reaching: bool) -> list[Frame]:
    lobby, puppet, joints = Lobby("icub"), Puppet(1, (1.08, 0.0)), look_at(ICUB, (0.5, 0.0, 0.75), {})
    props = [
        Prop(k.name, COLOURS[k.colour], (0.36, i / 10 - 0.1, 0.76), (0.04, 0.04, 0.025)) for i, k in enumerate(KINDS)
    ]
    puppet.reach(-1.0, (0.8, 0.0, 0.79), 1.0)
    puppet.reach(0.0, (0.4, 0.05, 0.79), 4.0)
    camera = ICUB.camera(joints)
    arms = own_arms(ICUB, joints, camera, 640, 480)
    stages = ((i / 15, Stage((puppet.mannequin(i / 15),) * reaching, props=tuple(props))) for i in range(60))
    frames = [Frame(t, lobby.render(stage, joints), camera, arms) for t, stage in stages]
    lobby.close()
    return frames


def _tracking(name: str, frames: list[Frame], desk: DeskBlock = ICUB.desk) -> Figure:
    finder = ThingFinder(KINDS, desk)

    def plain(frame: Frame) -> None:
        """OpenCV's usual recipe, which finds blobs and no more."""
        hsv = cv2.cvtColor(frame.image, cv2.COLOR_RGB2HSV)
        for hue in (0, 10, 60, 110):
            cv2.connectedComponentsWithStats(cv2.inRange(hsv, np.array([hue, 60, 40]), np.array([hue + 10, 255, 255])))

    finder.see(frames[0])
    ours = mean_ms(finder.see, frames[1:])
    return Figure(name, ours, "ms", len(frames), {"opencv_recipe": mean_ms(plain, frames)})


def _predicting(count: int) -> Figure:
    """From a step that has been followed by every primitive on every kind of thing that a site can have."""
    steps = [ActionStep(f"primitive {i // MOST_KINDS}", (f"thing {i % MOST_KINDS}",)) for i in range(count)]
    following = {step.key: i + 1 for i, step in enumerate(steps[: 3 * MOST_KINDS])}
    graph = ActionGraph({step.key: ActionNode(step, 1000, 1.0, following) for step in steps})
    present = {f"thing {i}" for i in range(0, MOST_KINDS, 2)}
    return Figure(
        f"prediction_{count}_nodes",
        mean_ms(lambda i: graph.predict(steps[i % count], present), range(2000)),
        "ms",
        2000,
    )
