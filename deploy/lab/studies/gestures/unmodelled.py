"""As in the paper, Vicon's actions that the ontology does not model are mapped to the nearest that it does."""

from collections.abc import Iterator, Sequence

import numpy as np

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.gestures.plots import confusion
from deploy.lab.training.gestures.vicon import Take
from knowledge.gestures.ontology import definitions
from perception.gestures.qualities import measure
from perception.percepts.gestures import Gesture


def figures(takes: Sequence[Take], study: Study) -> Iterator[Figure]:
    ontology, pairs, kept = definitions(), [], []
    for take in takes:
        if take.action not in ontology:
            joints = take.joints[90:180:2]
            qualities = measure(joints, np.full((len(joints), 2), np.nan))
            nearest = ontology.nearest(Gesture(0, take.action, 3, 6, 1, qualities=qualities))
            pairs.append((take.action, nearest or "none"))
            kept.append(take.aggressive == (nearest is not None and ontology[nearest].aggressive))
    confusion(study.plots, "nearest", "The nearest modelled gesture, by S2 alone", pairs, ["none", *ontology])
    yield Figure("unmodelled: nearest is of its kind", float(np.mean(kept)), trials=len(kept))
