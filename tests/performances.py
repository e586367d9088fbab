"""The simulator's visitor as a stream of skeletons. The gesture model never learned from its acts."""

import math

import numpy as np

from deploy.robots.sim.puppet import Puppet
from perception.gestures.reader import GestureReader
from perception.sources.mocap.skeleton_csv import COORDINATES

LABELS = {
    "wave": "waving",
    "bow": "bowing",
    "clap": "clapping",
    "handshake": "handshaking",
    "punch": "punching",
    "slap": "slapping",
    "kick": "frontkicking",
}


def perform(act, fps=30, start=1.0, seconds=5.0, person=1, heading=math.pi, height=1.72, place=(1.5, 0.0)):
    puppet = Puppet(person, place, heading=heading, height=height)
    if act:
        puppet.perform(start, act)
    return [(t, [puppet.mannequin(t).sighting()]) for t in (np.arange(seconds * fps) / fps).tolist()]


def reports(frames, model=None, camera=None):
    reader = GestureReader(model)
    return [gesture for t, people in frames for gesture in reader.update(t, people, camera)] + reader.finish()


def as_csv(frames):
    lines = [",".join(["t", "person", *COORDINATES])]
    for t, people in frames:
        for person in people:
            x, y, z = person.joints.T
            cells = ["" if np.isnan(v) else f"{v:.4f}" for v in np.stack([-y, z, -x], axis=1).ravel()]
            lines.append(",".join([f"{t:.4f}", str(person.id), *cells]))
    return "\n".join(lines) + "\n"
