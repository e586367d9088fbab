"""The papers' experiments. Each subpackage has `figures(study)`, which yields what it measured."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Study:
    seed: int = 0
    data: Path | None = None
    plots: Path | None = None
    """An existing folder to draw into."""
    model: Path | None = None
    quick: bool = False
    """Few trials: enough to see that it runs, too few to quote."""
    sweep: bool = False
    """Also repeat the paper's sweep over its settings, where it has one."""
