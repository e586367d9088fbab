"""Building the roadmap (section 3.3 of the paper)."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from knowledge.motion.roadmap import Nodes, Roadmap
from perception.arrays import Floats
from perception.errors import InputError

STEADYING = 1.2
"""Frames of smoothing, without which a robot would act out its tracker's jitter."""
FUSE_RAD = 0.06
MOMENTUM = 2.0
"""Nodes are close only if their velocities are too, or a walk would turn about wherever two paths cross."""
NEIGHBOURS, RECORDED_WEIGHT = 4, 8
KEPT = 0.999
"""The share of recorded steps that the limit on acceleration lets through."""
FEWEST_NODES = 20


def build(tracks: Sequence[Floats]) -> Roadmap:
    """From (frames, 12) runs of posture. Frames are joined in order, fused, and linked to their neighbours' sequels."""
    tracks = [steadied(track) for track in tracks]
    postures = np.concatenate([track[1:] for track in tracks])
    velocities = np.concatenate([np.diff(track, axis=0) for track in tracks])
    went_on = np.flatnonzero(np.concatenate([np.arange(len(track) - 1) < len(track) - 2 for track in tracks]))
    speed, jolt = _size(velocities[went_on]), _size(velocities[went_on + 1] - velocities[went_on])
    slope, intercept = np.polyfit(speed, jolt, 1) if np.ptp(speed) else (0.0, 0.0)

    states = np.hstack([postures, MOMENTUM * velocities])
    leaders, node_of = np.unique(_fused(states), return_inverse=True)
    postures, velocities = postures[leaders], velocities[leaders]
    usual = np.maximum(slope * _size(velocities) + intercept, 1e-3)

    def strain(edges: Nodes) -> Floats:
        """Acceleration along each edge, as a multiple of what people show at that speed."""
        return np.asarray(_size(postures[edges[1]] - postures[edges[0]] - velocities[edges[0]]) / usual[edges[0]])

    recorded = node_of[np.stack([went_on, went_on + 1])]
    near = KDTree(states[went_on]).query(states[leaders], range(2, NEIGHBOURS + 2))[1].clip(0, len(went_on) - 1)
    links = np.stack([np.arange(len(leaders)).repeat(NEIGHBOURS), recorded[1, near.ravel()]])
    recorded = recorded[:, strain(recorded) <= np.quantile(strain(recorded), KEPT)]
    return _connected(postures, np.hstack([recorded.repeat(RECORDED_WEIGHT, 1), links[:, strain(links) <= 2]]))


def steadied(track: Floats) -> Floats:
    return np.asarray(gaussian_filter1d(track, STEADYING, axis=0))


def _size(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=1))


def _fused(states: Floats) -> Nodes:
    """For each state, the first that lay within reach of it and stood alone."""
    tree, leader = KDTree(states), np.full(len(states), -1)
    for n in range(len(states)):
        if leader[n] < 0:
            close = np.array(tree.query_ball_point(states[n], FUSE_RAD))
            leader[close[leader[close] < 0]] = n
    return leader


def _connected(postures: Floats, edges: Nodes) -> Roadmap:
    """The largest part in which a walk can go anywhere and never meets a dead end."""
    graph = coo_array((np.ones(edges.shape[1]), tuple(edges)), (len(postures),) * 2)
    part = connected_components(graph, connection="strong")[1]
    kept = part == np.bincount(part).argmax()
    if kept.sum() < FEWEST_NODES:
        raise InputError("the people in these recordings hardly move, or never come back to a posture; give more.")
    edges = (np.cumsum(kept) - 1)[edges[:, kept[edges].all(0)]]
    return Roadmap(postures[kept].astype(np.float32), edges[:, np.lexsort(edges[::-1])])
