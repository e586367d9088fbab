"""What a trial's files say about how the participant behaved. The participant is whoever is nearest."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

Row = dict[str, Any]
MEASURES = {
    "duration_s": ("s", "Length of the trial"),
    "stay_s": ("s", "Time from the first sight of anyone to the last"),
    "engaged_s": ("s", "Time for which the nearest person was engaged with the robot"),
    "mean_distance_m": ("m", "Mean distance of the nearest person"),
    "least_distance_m": ("m", "Least distance of anyone"),
    "hand_speed_m_s": ("m/s", "Mean speed of the nearest person's wrists about their shoulders"),
    "utterances": ("", "Times that someone spoke or typed to the robot"),
    "gestures": ("", "Gestures recognised"),
    "robot_lines": ("", "Lines that the robot said"),
}
"""By column, its unit and its meaning. Those with no unit are counts."""
LONGEST_GAP_S = 1.0
"""Between two sights of someone who has stayed in view."""
STRIDE_S = 0.5
"""Speeds are taken over this long, so that they depend little on the frame rate and the tracker's jitter."""


def measured(tables: Mapping[str, Sequence[Row]]) -> dict[str, float | None]:
    """None for what was not seen."""
    events, people, skeletons = tables["events"], _nearest(tables["people"]), _nearest(tables["skeletons"])
    seen = [row["t"] for row in people or skeletons]
    distances = [row["distance_m"] for row in people]
    engaged = [b["t"] - a["t"] for a, b in pairwise(people) if a["engagement"] == "engaged"]
    speeds = _hand_speeds(skeletons)
    kinds = [row["event"] for row in events]
    found = {
        "duration_s": max((row["t"] for row in events), default=None),
        "stay_s": seen[-1] - seen[0] if seen else None,
        "engaged_s": sum(gap for gap in engaged if gap <= LONGEST_GAP_S) if people else None,
        "mean_distance_m": fmean(distances) if distances else None,
        "least_distance_m": min(distances, default=None),
        "hand_speed_m_s": fmean(speeds) if speeds else None,
        "utterances": kinds.count("heard"),
        "gestures": kinds.count("gesture"),
        "robot_lines": kinds.count("said"),
    }
    return {name: None if value is None else round(value, 3) for name, value in found.items()}


def _nearest(rows: Sequence[Row]) -> list[Row]:
    """Each instant lists the nearest first."""
    return list({row["t"]: row for row in reversed(rows)}.values())[::-1]


def _hand_speeds(skeletons: Sequence[Row]) -> list[float]:
    strides = list({row["t"] // STRIDE_S: row for row in skeletons}.values())
    speeds = []
    for before, after in pairwise(strides):
        seconds = after["t"] - before["t"]
        if before["person"] == after["person"] and STRIDE_S / 2 <= seconds <= LONGEST_GAP_S:
            reaches = ((_reach(before, side), _reach(after, side)) for side in ("left", "right"))
            speeds += [math.dist(start, end) / seconds for start, end in reaches if start and end]
    return speeds


def _reach(skeleton: Row, side: str) -> list[float]:
    """From the shoulder to the wrist, so that walking does not count. Empty if either was not seen."""
    ends = [(skeleton[f"{side}_wrist_{axis}"], skeleton[f"{side}_shoulder_{axis}"]) for axis in "xyz"]
    return [] if any(None in pair for pair in ends) else [wrist - shoulder for wrist, shoulder in ends]
