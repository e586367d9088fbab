"""The ways of choosing a motion."""

from typing import Literal

Method = Literal["free energy", "entropy alone", "random roadmap", "Perlin noise", "still"]
"""The second is the paper's own free energy, and the two after it are the paper's control conditions."""
