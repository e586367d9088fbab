"""Vicon's classes, leaving out one subject at a time, beside the paper's LSTMs on raw marker positions.

The shipped weights have seen every subject, so the same network is trained again here: on generated motion alone, and
then for each fold on nine subjects. The settings of that second training were chosen on the odd subjects' folds.

The paper's model has a ReLU between its LSTMs, and learns from windows for ten epochs. As in the paper, Vicon's actions
that the ontology does not model are mapped to the nearest that it does.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.gestures.plots import confusion
from deploy.lab.training.gestures.augmentation import Augmentation
from deploy.lab.training.gestures.clips import Clip, Pool
from deploy.lab.training.gestures.model import GestureLstm, Lesson, fit, lesson
from deploy.lab.training.gestures.pipeline import RATE, TEACHING_TRACKS, Lessons, in_parts
from deploy.lab.training.gestures.vicon import Take
from knowledge.gestures.ontology import definitions
from perception.gestures.features import Features
from perception.gestures.network import LABELS
from perception.gestures.qualities import measure
from perception.gestures.skeleton import NEIGHBOUR, RATE_HZ, mirror_image
from perception.percepts.people import Gesture

CLASSES = ("bowing", "clapping", "handshaking", "punching", "slapping", "frontkicking")
WINDOW, STRIDE = 20, 5
"""Frames at 30 Hz."""
Verdicts = list[tuple[str, str]]


def figures(takes: Sequence[Take], study: Study) -> Iterator[Figure]:
    torch.manual_seed(study.seed)
    random = np.random.default_rng(study.seed)
    takes = [take for take in takes if take.action in CLASSES]
    subjects = sorted({take.subject for take in takes})
    first_steps, fold_steps, epochs = (8, 16, 1) if study.quick else (1500, 400, 10)
    start = GestureLstm(LABELS)
    fit(start, in_parts(Lessons([], first_steps * TEACHING_TRACKS, random), TEACHING_TRACKS), first_steps, RATE)

    by_subject: dict[int, Verdicts] = {}
    streamed: Verdicts = []
    papers: Verdicts = []
    for subject in tqdm(subjects[-1:] if study.quick else subjects, "subjects", disable=None):
        known, unknown = _split(takes, subject)
        model = _adapted(start, known, fold_steps, random)
        by_subject[subject] = [verdict for take in unknown for verdict in _our_verdicts(model, take, WINDOW // 2)]
        streamed += [verdict for take in unknown for verdict in _our_verdicts(model, take, 3 * RATE_HZ)]
        papers += _papers_verdicts(known, unknown, epochs)
    alone = [verdict for verdicts in by_subject.values() for verdict in verdicts]
    confusion(study.plots, "vicon", "Vicon windows of a new subject: Usher", alone, CLASSES)
    confusion(study.plots, "vicon_paper", "Vicon windows of a new subject: the paper's model", papers, CLASSES)
    yield Figure("vicon: windows right", _right(alone), trials=len(alone), beside={"paper_model": _right(papers)})
    untuned = [verdict for subject, verdicts in by_subject.items() if subject % 2 == 0 for verdict in verdicts]
    yield Figure("vicon: the same on even subjects", _right(untuned), trials=len(untuned))
    yield Figure("vicon: the same with 3 s of memory", _right(streamed), trials=len(streamed))

    if study.sweep:
        settings = [(1, 64, 2)] if study.quick else product((1, 2, 3), (64, 128, 256), (2, 5, 10, 20))
        ours = _right(by_subject[subjects[-1]])
        for layers, units, window in settings:
            swept = _papers_verdicts(*_split(takes, subjects[-1]), epochs, layers, units, window)
            name = f"sweep: {layers} x {units}, window {window}"
            yield Figure(name, ours, trials=len(swept), beside={"paper_model": _right(swept)})


def unmodelled_figures(takes: Sequence[Take], study: Study) -> Iterator[Figure]:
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


def _split(takes: Sequence[Take], subject: int) -> tuple[list[Take], list[Take]]:
    return [take for take in takes if take.subject != subject], [take for take in takes if take.subject == subject]


def _right(verdicts: Verdicts) -> float:
    return float(np.mean([truth == found for truth, found in verdicts]))


def _adapted(start: GestureLstm, takes: Sequence[Take], steps: int, random: np.random.Generator) -> GestureLstm:
    """As in the paper, every frame bears its take's label, even between repetitions."""
    clips = [
        Clip(take.joints, np.full(len(take.joints), 1 << LABELS.index(take.action), np.int32), "") for take in takes
    ]
    pool, model = Pool(clips, {"": 1}), deepcopy(start)

    def draw() -> Lesson:
        augmentation = Augmentation(
            pool.draw(TEACHING_TRACKS, random, 12 if random.random() < 0.75 else 3 * RATE_HZ), random
        )
        augmentation.reshape_bodies()
        augmentation.choose_viewpoints()
        augmentation.misjudge_heading()
        augmentation.batch.flat[:] = False
        return lesson(augmentation.batch)

    fit(model, (draw() for _ in range(steps)), steps, 6e-3, quiet=True)
    return model


def _our_verdicts(model: GestureLstm, take: Take, steps: int) -> Verdicts:
    """At the end of each window, from that many steps up to it; what precedes the take is unseen."""
    frames = np.arange(WINDOW - 1, len(take.joints), STRIDE) - 2 * np.arange(steps)[::-1, None]
    joints = np.where(frames[..., None, None] < 0, np.nan, take.joints[frames.clip(0)])
    hands, flat = np.full((2, *frames.shape), np.nan), np.zeros(frames.shape[1])
    unseen = np.full((*frames.shape, NEIGHBOUR.stop - joints.shape[2], 3), np.nan)
    rows = (np.concatenate([body, unseen], axis=2) for body in (joints, mirror_image(joints)))
    both = (Features()(one.transpose(3, 2, 0, 1), hands, flat) for one in rows)
    with torch.no_grad():
        scores = torch.stack([model(torch.from_numpy(features))[0][-1].exp() for features in both]).sum(0)
    return [(take.action, CLASSES[best]) for best in scores[:, [LABELS.index(c) for c in CLASSES]].argmax(-1).tolist()]


def _papers_verdicts(
    known: Sequence[Take],
    unknown: Sequence[Take],
    epochs: int = 10,
    layers: int = 2,
    units: int = 128,
    window: int = WINDOW,
) -> list[tuple[str, str]]:
    """What each window of the unknown takes shows, and what the model says."""
    (windows, labels), (tests, truths) = _windows(known, window), _windows(unknown, window)
    mean, spread = windows.mean((0, 1)), windows.std((0, 1))
    model = _Stack(layers, units)
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    for _ in range(epochs):
        for rows in torch.randperm(len(windows)).split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model((windows[rows] - mean) / spread), labels[rows]).backward()
            optimiser.step()
    with torch.no_grad():
        found = model((tests - mean) / spread).argmax(-1)
    return [(CLASSES[truth], CLASSES[guess]) for truth, guess in zip(truths.tolist(), found.tolist(), strict=True)]


def _windows(takes: Sequence[Take], window: int) -> tuple[Tensor, Tensor]:
    cut = [torch.tensor(take.raw, dtype=torch.float32).flatten(1).unfold(0, window, STRIDE).mT for take in takes]
    return torch.cat(cut), torch.tensor(np.repeat([CLASSES.index(take.action) for take in takes], list(map(len, cut))))


class _Stack(nn.Module):
    def __init__(self, layers: int, units: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.LSTM(units if n else 27, units, batch_first=True) for n in range(layers))
        self.output = nn.Linear(units, len(CLASSES))

    def forward(self, signal: Tensor) -> Tensor:
        for layer in self.layers:
            signal = layer(signal)[0].relu()
        scores: Tensor = self.output(signal[:, -1])
        return scores
