"""What recognising and explaining a gesture costs, beside torch and HermiT doing the same."""

import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import owlready2
import torch

from deploy.lab.figures import Figure
from deploy.lab.training.gestures.model import GestureLstm
from deploy.robots.sim.puppet import Puppet
from knowledge.gestures.ontology import SHIPPED, definitions
from perception.gestures import network
from perception.gestures.features import WIDTH
from perception.gestures.reader import GestureReader


def _ms(work: Callable[[], object], times: int) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) * 1000 / times


def figures(data: Path | None) -> Iterator[Figure]:
    puppet, reader, frames = Puppet(1), GestureReader(), []
    for frame in range(1800):
        if frame % 300 == 30:
            puppet.perform(frame / 30, "punch" if frame % 600 == 30 else "wave")
        frames.append((frame / 30, [puppet.mannequin(frame / 30).sighting()]))
    stream, gestures = iter(frames), []
    yield Figure(
        "gestures: one person's frame",
        _ms(lambda: gestures.extend(reader.update(*next(stream))), len(frames)),
        "ms",
        len(frames),
    )

    shipped, features = network.load(), np.ones((2, WIDTH), np.float32)
    state, model = shipped.at_rest(2), GestureLstm(shipped.labels).eval()
    with torch.inference_mode():
        peer = _ms(lambda: model(torch.from_numpy(features)[None]), 1000)
    yield Figure(
        "gestures: one step of the LSTM", _ms(lambda: shipped.step(features, state), 1000), "ms", 1000, {"torch": peer}
    )

    ontology, gesture = definitions(), gestures[0]
    ours = _ms(lambda: [ontology.facts(label, gesture) for label in ontology], 200)
    yield Figure(
        "gestures: classify by the ontology", ours, "ms", 200, {"hermit": _hermit_ms()} if shutil.which("java") else {}
    )


def _hermit_ms() -> float:
    ontology = owlready2.World().get_ontology(SHIPPED.as_uri()).load()
    ontology.Movement("one", limb="arm", speed=3.0, reach=0.5, height=0.0, handOpenness=0.1)
    return _ms(lambda: owlready2.sync_reasoner_hermit(ontology.world, debug=0), 1)
