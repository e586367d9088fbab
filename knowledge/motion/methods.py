"""The names of the ways of choosing a motion. `strategies` has the ways themselves."""

from typing import Literal

Method = Literal["keeping in step", "minimising free energy", "random roadmap", "Perlin noise", "replayed", "still"]
"""The second is the paper's rule, and the three after it are the paper's control conditions."""
DEFAULT: Method = "keeping in step"
WITH_SPEECH: frozenset[Method] = frozenset({DEFAULT})
"""Those that also beat time and nod. The paper's agent does neither."""
