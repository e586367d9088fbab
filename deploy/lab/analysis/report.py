"""A page of plots and tests, with each plot as a file for a paper."""

import base64
import math
import textwrap
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import jinja2
import matplotlib
import numpy as np
from matplotlib import cbook, colors
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deploy.lab.analysis.comparing import Findings, Result
from deploy.lab.analysis.inference import Test, mean_interval, p_text, with_interval
from deploy.lab.analysis.tables import Table, drafted
from deploy.services.experiments.measures import MEASURES
from perception.arrays import Floats

PAGE = "report.html"
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
"""Okabe and Ito's, which stay apart for colour-blind readers."""
_STYLE = {"text.parse_math": False, "pdf.fonttype": 42, "axes.spines.top": False, "axes.spines.right": False}


def write_report(findings: Findings, folder: Path) -> Path:
    with drafted(folder, PAGE, ["plot-*.png", "plot-*.pdf"]) as draft, ExitStack() as files:
        tests = Table(files, draft / "tests.csv", ["outcome", *Test("").row()])
        sections = []
        for result in findings.results:
            column = result.outcome.column
            with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
                figure = _plot(result, paired=findings.paired)
                figure.savefig(picture := draft / f"plot-{column}.png", dpi=200)
                figure.savefig(picture.with_suffix(".pdf"))
            tests.add({"outcome": column, **test.row()} for test in result.tests)
            sections.append((result, base64.b64encode(picture.read_bytes()).decode(), list(_described(result))))
        templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
        page = templates.get_template(PAGE).render(
            findings=findings, sections=sections, p_text=p_text, with_interval=with_interval, isnan=math.isnan
        )
        (draft / PAGE).write_text(page, "utf-8")
    return folder / PAGE


def _described(result: Result) -> Iterator[tuple[str, ...]]:
    for name, own in result.values.items():
        values = np.array(list(own.values()))
        deviation = float(values.std(ddof=1)) if len(values) > 1 else math.nan
        median = float(np.median(values)) if len(values) else math.nan
        plain = (with_interval(one, math.nan, math.nan) for one in (deviation, median))
        yield name, str(len(values)), with_interval(*mean_interval(values)), *plain


def _plot(result: Result, *, paired: bool) -> Figure:
    outcome, names = result.outcome, list(result.values)
    figure = Figure(figsize=(max(4.4, 1.2 + 1.3 * len(names)), 3.6), layout="constrained")
    axes = figure.subplots()
    everyone = sorted({who for own in result.values.values() for who in own})
    offsets = dict(
        zip(everyone, np.random.default_rng(0).permutation(np.linspace(-0.28, -0.08, len(everyone))), strict=True)
    )
    for who in everyone if paired else ():
        values = [result.values[name].get(who, math.nan) for name in names]
        axes.plot(np.arange(len(names)) + offsets[who], values, color="0.8", linewidth=0.7, zorder=1)
    for place, own in enumerate(result.values.values()):
        colour = COLOURS[place % len(COLOURS)]
        axes.scatter([place + offsets[who] for who in own], list(own.values()), s=18, color=colour, alpha=0.8, zorder=2)
        if own:
            _summarise(axes, place, np.array(list(own.values())), colour)
    labels = (f"{textwrap.fill(name, 14)}\nn = {len(own)}" for name, own in result.values.items())
    axes.set_xticks(range(len(names)), list(labels))
    axes.set_xlim(-0.6, len(names) - 0.4)
    if outcome.points:
        axes.set(ylim=(0.6, outcome.points + 0.4), yticks=range(1, outcome.points + 1))
    unit = MEASURES.get(outcome.column, ("",))[0]
    axes.set_ylabel(f"Rating, 1 to {outcome.points}" if outcome.points else unit or outcome.column)
    axes.set_title(textwrap.fill(outcome.title, 46, max_lines=3), fontsize=10)
    axes.grid(axis="y", alpha=0.25)
    return figure


def _summarise(axes: Axes, place: int, values: Floats, colour: str) -> None:
    box = {"facecolor": colors.to_rgba(colour, 0.25), "edgecolor": colour}
    lines = {f"{part}props": {"color": colour} for part in ("median", "whisker", "cap")}
    axes.bxp(
        cbook.boxplot_stats(values, whis=(0, 100)),
        [place + 0.1],
        widths=0.16,
        patch_artist=True,
        manage_ticks=False,
        boxprops=box,
        **lines,  # type: ignore[arg-type]
    )
    mean, low, high = mean_interval(values)
    axes.plot([place + 0.28] * 3, [low, mean, high], color="black", marker="D", markersize=4, markevery=[1])
