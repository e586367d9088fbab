"""Prediction error, and how long people take when nothing is wrong."""

import math
from dataclasses import dataclass
from statistics import fmean, median

THRESHOLD = 0.6
"""Of the predicted step's probability."""
CROSSING_S = -math.log(1 - THRESHOLD)
"""From the usual delay until the error reaches its threshold: ln 2.5."""
REMEMBERED = 300
TAIL = 0.1
INTERRUPTED = 0.004
"""The share of people who need no help, and whom patience may still run out on, at each kind of hold-up."""
PRIOR_WEIGHT = 3


def prediction_error(probability: float, usual_s: float, elapsed_s: float, pace: float = 1.0) -> float:
    """Zero until the step is late, then rising towards `probability` (Baraglia et al., eq. 5, where `pace` is 1)."""
    return probability * -math.expm1(min(0.0, usual_s - elapsed_s) * pace)


@dataclass(frozen=True)
class Timing:
    """The longest hold-up of each person who then managed unaided."""

    usual_s: float
    patience_s: float
    seen: tuple[float, ...] = ()

    @property
    def pace(self) -> float:
        """That with which the error crosses its threshold just as patience runs out."""
        return CROSSING_S / max(self.patience_s - self.usual_s, 0.1)

    def with_another(self, seconds: float, prior: "Timing", least_s: float, most_s: float) -> "Timing":
        """Patience is a far quantile, from an exponential fit to the tail, since so few samples lie that far out."""
        seen = (*self.seen, round(seconds, 2))[-REMEMBERED:]
        count = max(round(TAIL * len(seen)), 2)
        tail = sorted(seen)[-count - 1 :]
        quantile = tail[0] + (fmean(tail[1:] or tail) - tail[0]) * math.log(TAIL / INTERRUPTED)
        trust = len(seen) / (len(seen) + PRIOR_WEIGHT)
        patience_s = min(max(trust * quantile + (1 - trust) * prior.patience_s, least_s), most_s)
        return Timing(round(min(median(seen), patience_s / 2), 2), round(patience_s, 2), seen)
