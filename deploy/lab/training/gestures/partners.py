"""The other person in a generated clip: someone struck, greeted, hugged or pointed at, or who attacks."""

from dataclasses import dataclass

import numpy as np

from deploy.lab.training.gestures.clips import CLIP_HZ, KICK, Answers
from perception.gestures.skeleton import ANKLES, SHOULDERS, WRISTS, Array, length, middle, singles, unit


@dataclass(frozen=True)
class Partner:
    at_s: float
    """When the figure's limb is out towards them."""
    beyond_m: float
    """From that limb to their neck, along the floor."""
    retreat_m: float = 0.0
    """How far they then move off; negative if they came nearer."""
    joins_hands: bool = False
    attacks: bool = False
    kicked: bool = False


def victim(answers: Answers, random: np.random.Generator, recoils: float = 0.8) -> Partner:
    """Of the first blow in these answers. `recoils` is the chance that they are seen to."""
    first = int((answers & 1 == 0).argmax())
    retreat = random.uniform(0.12, 0.6) * (random.random() < recoils)
    return Partner(first / CLIP_HZ - 0.15, random.uniform(-0.05, 0.45), retreat, kicked=bool(answers[first] == KICK))


def neighbour(joints: Array, partner: Partner, random: np.random.Generator) -> Array:
    """The partner as (frames, 4, 3) `NEIGHBOUR` rows."""
    u, times, level = random.uniform, np.arange(len(joints)) / CLIP_HZ, singles([1, 1, 0])
    frame = min(max(round(partner.at_s * CLIP_HZ), 0), len(joints) - 1)
    necks, tips = middle(joints, SHOULDERS), joints[:, ANKLES if partner.kicked else WRISTS]
    tips = tips[:, length((tips[frame] - necks[frame]) * level).argmax()]
    way, tip = unit((tips[frame] - necks[frame]) * level), tips[frame]
    if partner.attacks or partner.retreat_m < 0:
        way, tip = unit(np.cross(joints[0, 1] - joints[0, 7], [0, 0, 1])), necks[frame]
    aside = np.cross(way, [0, 0, 1])

    def ease(start_s: float, seconds: float) -> Array:
        return np.asarray((1 - np.cos(np.pi * ((times - start_s) / seconds).clip(0, 1)))[:, None] / 2)

    neck = tip * level + way * partner.beyond_m + aside * u(-0.2, 0.2) + [0, 0, necks[0, 2] + u(-0.2, 0.2)]
    if partner.retreat_m > 0:
        moved = ease(partner.at_s + u(-0.45, 0.1), u(0.3, 0.8)) - u(0, 1) * ease(partner.at_s + u(0.7, 1.5), 1)
        shift = moved * partner.retreat_m * (way + aside * u(-0.6, 0.6) + [0, 0, u(-0.5, 0)])
    else:
        shift = (ease(partner.at_s - u(0.5, 1), u(0.5, 1)) - 1) * partner.retreat_m * way
    rests = [aside * sign * u(0.05, 0.25) - way * u(0, 0.25) + [0, 0, u(-0.55, -0.1)] for sign in (1, -1)]
    offsets = np.array([way * u(-0.1, 0.02) + [0, 0, u(0.1, 0.28)], np.zeros(3), *rests])
    rows = neck + offsets + shift[:, None] * np.array([u(1, 1.35), 1, u(0.3, 1), u(0.3, 1)])[:, None]
    if partner.joins_hands:
        share = (
            ease(partner.at_s - u(0.4, 0.8), 0.7) * (1 - length(tips - tips[frame])[:, None] / 0.35).clip(0, 0.6) / 0.6
        )
        rows[:, 2] += share * (tips + way * u(0.03, 0.22) - rows[:, 2])
    elif partner.attacks or partner.retreat_m < 0:
        share = ease(partner.at_s - 0.3, 0.3) - ease(partner.at_s + u(0, 0.6 if partner.attacks else 2.5), 0.4)
        rows[:, 2] += share * (necks[frame] + way * u(0, 0.3) + [0, 0, u(-0.2, 0.2)] - rows[:, 2])
    return np.asarray(rows, np.float32)
