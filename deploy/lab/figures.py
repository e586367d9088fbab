"""A measured figure, as studies and benchmarks report it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Figure:
    name: str
    ours: float
    unit: str = ""
    trials: int | None = None
    beside: dict[str, float] = field(default_factory=dict)
    """Others on the same trials, such as `paper_model` or a peer, and figures such as the ends of an interval."""
