"""The dual-process paper's experiment on Vicon, and the shipped model on people and cameras it never trained on."""

from collections.abc import Iterator
from pathlib import Path

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.training.gestures import recordings
from perception.errors import InputError
from perception.gestures import network


def figures(study: Study) -> Iterator[Figure]:
    network.load(study.model)
    source = recordings.find((study.data or Path()) / "train", "vicon")
    if study.data is None or source is None:
        raise InputError("this study needs --data DIR, where DIR holds train/vicon; see docs/gestures.md.")
    from deploy.lab.studies.gestures import boosting, held_out, strangers
    from deploy.lab.training.gestures import sources, vicon

    if unmet := [*strangers.skeletons(study.data, study), *strangers.videos(study.data, study)]:
        clips = list(sources.find([study.data / "train"]).clips())
        trees = boosting.train(clips, *((500, 5) if study.quick else (20_000, 100)), study.seed)
        yield from strangers.figures(unmet, study, trees)
    with recordings.unpacked(source) as folder:
        takes = list(vicon.takes(folder))
    if not takes:
        raise InputError(f"{source}: holds none of the Vicon takes.")
    yield from held_out.unmodelled_figures(takes, study)
    yield from held_out.figures(takes, study)
