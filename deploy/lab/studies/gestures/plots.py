"""Confusion matrices."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure


def confusion(
    folder: Path | None, name: str, title: str, pairs: Iterable[tuple[str, str]], columns: Sequence[str]
) -> None:
    """Each pair is what was shown and what was found."""
    counted = Counter(pairs)
    if folder is None or not counted:
        return
    shown = {truth for truth, _ in counted}
    rows = [label for label in columns if label in shown] + sorted(shown - set(columns))
    counts = np.array([[counted[row, column] for column in columns] for row in rows])
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    figure = Figure(figsize=(7, 2 + 0.45 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.argwhere(counts):
        axes.text(
            column, row, counts[row, column], ha="center", va="center", color="w" if shares[row, column] > 0.5 else "k"
        )
    axes.set_xticks(range(len(columns)), columns, rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), rows)
    axes.set(title=title, xlabel="Found", ylabel="Shown")
    figure.savefig(folder / f"gestures_{name}.png", dpi=110)
