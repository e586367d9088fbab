"""The method that the studies share: simulated people as settings, intervals, and a table of how the figures vary.

A study that simulates people has a `People`, a `Section` whose fields `--set` changes. It yields its main figures for
`study.people(People)`, and then a `sensitivity` table for other people.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deploy.lab.figures import Figure, Row, Sensitivity
from deploy.lab.studies import P, Study
from deploy.runtime.progress import progress

LEVEL, RESAMPLES = 0.95, 2000


def sensitivity(
    study: Study, kind: type[P], values: Mapping[str, Sequence[object]], measure: Callable[[P], Iterable[Figure]]
) -> Sensitivity:
    """Changes one setting at a time, to each of its `values`. One that `--set` gave is held in every row.

    `People` can be hashed, so a `measure` under `functools.cache` does not repeat the people of the main figures.
    """
    changes = [(key, value) for key in values if key not in study.settings for value in values[key]]
    return Sensitivity(
        [
            Row(key, value, list(measure(study.people(kind, **{key: value}))))
            for key, value in progress(changes, "sensitivity", unit="row")
        ]
    )


def estimate(name: str, ours: ArrayLike, unit: str = "", **others: ArrayLike) -> Figure:
    """Means with their intervals, from one value for each independent trial: a person, a teacher or a site."""
    beside = dict(zip(("low", "high"), interval(ours), strict=True))
    for other, values in others.items():
        beside[other] = _mean(values)
        beside[f"{other}_low"], beside[f"{other}_high"] = interval(values)
    return Figure(name, _mean(ours), unit, np.size(ours), beside)


def ratio(name: str, ours: ArrayLike, theirs: ArrayLike) -> Figure:
    """One mean as a share of another. The values are of the same trials, and are resampled in pairs."""
    above, below = np.asarray(ours, float), np.asarray(theirs, float)
    if not below.any():
        return Figure(name, np.nan, "", len(above), {"low": np.nan, "high": np.nan})
    picks = _resampled(len(above))
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = _ends(above[picks].sum(1) / below[picks].sum(1))
    return Figure(name, round(float(above.sum() / below.sum()), 4), "", len(above), {"low": low, "high": high})


def interval(values: ArrayLike) -> tuple[float, float]:
    """For the mean: Wilson's where the values are booleans, which is wide even when all agree, or else a bootstrap."""
    values = np.asarray(values)
    if values.dtype == bool and (count := len(values)):
        z, share = NormalDist().inv_cdf((1 + LEVEL) / 2), float(values.mean())
        middle, margin = count * share + z * z / 2, z * (count * share * (1 - share) + z * z / 4) ** 0.5
        return abs(round((middle - margin) / (count + z * z), 4)), round((middle + margin) / (count + z * z), 4)
    return _ends(values[_resampled(len(values))].mean(1)) if len(values) > 1 else (np.nan, np.nan)


def _mean(values: ArrayLike) -> float:
    return round(float(np.mean(np.asarray(values))), 4) if np.size(values) else np.nan


def _resampled(count: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).integers(count, size=(RESAMPLES, count))


def _ends(estimates: ArrayLike) -> tuple[float, float]:
    low, high = np.nanquantile(np.asarray(estimates), [(1 - LEVEL) / 2, (1 + LEVEL) / 2], method="nearest")
    return round(float(low), 4), round(float(high), 4)
