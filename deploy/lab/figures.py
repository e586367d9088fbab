"""A measured figure, and what work costs in processor time and memory."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import psutil

from deploy.runtime.output import Output

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Figure:
    name: str
    ours: float
    unit: str = ""
    trials: int | None = None
    beside: dict[str, float] = field(default_factory=dict)
    """Others on the same trials, such as `paper_model` or a peer, and figures such as the ends of an interval."""


@dataclass(frozen=True)
class Row:
    """The figures for simulated people who differ in one setting."""

    setting: str
    value: object
    figures: Sequence[Figure]

    @property
    def label(self) -> str:
        return f"{self.setting}={str(self.value).lower() if isinstance(self.value, bool) else self.value}"


@dataclass(frozen=True)
class Sensitivity:
    rows: Sequence[Row]


def timed(work: Callable[[], R]) -> tuple[R, float]:
    """Its result, and its milliseconds."""
    began = time.process_time()
    result = work()
    return result, 1e3 * (time.process_time() - began)


def each_ms(work: Callable[[T], object], items: Iterable[T]) -> list[float]:
    return [timed(partial(work, item))[1] for item in items]


def mean_ms(work: Callable[[T], object], items: Sequence[T]) -> float:
    """For work so quick that reading the clock for each item would show."""
    began = time.process_time()
    for item in items:
        work(item)
    return 1e3 * (time.process_time() - began) / len(items)


def processor_s(pid: int) -> float:
    return _total(pid, lambda process: sum(process.cpu_times()[:2]))


def memory_mb(pid: int) -> float:
    """PSS, in which a shared page counts once."""
    return _total(pid, lambda process: process.memory_full_info().pss / 1e6)


def memory_without_models_mb(pid: int) -> float:
    """Less the processes that only hear, speak or understand, and the sentence model's files in any other."""

    def measure(process: psutil.Process) -> float:
        if any(word in " ".join(process.cmdline()) for word in ("speech.worker", "piper_server", "understanding")):
            return 0.0
        return float(sum(part.pss for part in process.memory_maps() if "sentence-encoder" not in part.path) / 1e6)

    return _total(pid, measure)


def _total(pid: int, measure: Callable[[psutil.Process], float]) -> float:
    command, total = psutil.Process(pid), 0.0
    for process in command, *command.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total


def report(output: Output, figures: Iterable[Figure | Sensitivity]) -> None:
    for figure in figures:
        if isinstance(figure, Sensitivity):
            _tabulate(output, figure)
            continue
        others = "  ".join(f"{name} {value:.6g}" for name, value in _beside(figure).items())
        sentence = f"{figure.name:<36}{figure.ours:>10.4g} {figure.unit:<7}{others}".rstrip()
        output.line("figure", sentence, name=figure.name, **_fields(figure))


def _beside(figure: Figure) -> dict[str, float]:
    return figure.beside | ({} if figure.trials is None else {"trials": figure.trials})


def _fields(figure: Figure) -> dict[str, object]:
    """JSON has no infinity and no NaN."""
    numbers = {name: n if math.isfinite(n) else None for name, n in ({"ours": figure.ours} | _beside(figure)).items()}
    return {"ours": numbers.pop("ours"), "unit": figure.unit, **numbers}


def _tabulate(output: Output, table: Sensitivity) -> None:
    cells = [(row, figure) for row in table.rows for figure in row.figures]
    others = list(dict.fromkeys(key for _, one in cells for key in one.beside if not key.endswith(("low", "high"))))
    lines = [["people", "figure", "ours", *others, "trials"]]
    for row, figure in cells:
        numbers = [_with_interval(figure, key) for key in ("ours", *others)]
        lines.append([row.label * (figure is row.figures[0]), figure.name, *numbers, str(figure.trials or "")])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    heading, *texts = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    before = f"\nSensitivity to the simulated people, with 95% intervals\n{heading}\n"
    for (row, figure), text in zip(cells, texts, strict=True):
        where = {"name": f"{figure.name}[{row.label}]", "figure": figure.name, "setting": row.setting}
        output.line("sensitivity", before + text, **where, value=row.value, **_fields(figure))
        before = ""


def _with_interval(figure: Figure, key: str) -> str:
    numbers = {"ours": figure.ours} | figure.beside
    prefix = "" if key == "ours" else f"{key}_"
    value, low, high = (numbers.get(name, math.nan) for name in (key, f"{prefix}low", f"{prefix}high"))
    if math.isnan(value):
        return ""
    return f"{value:.4g}" if math.isnan(low) else f"{value:.4g} ({low:.4g} to {high:.4g})"
