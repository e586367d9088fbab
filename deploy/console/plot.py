"""A live plot of values on the blackboard."""

from collections.abc import Callable, Mapping

from nicegui import ui

from deploy.console.view import HISTORY_S, View

COLOURS = ["#2b5cc4", "#d9730d", "#17835a", "#8a4fc7", "#c2372b", "#5d6878"]
MOST_POINTS = 300


class Plot:
    """A line for each function, over the last half minute. None leaves a gap, and a "threshold" is dashed."""

    def __init__(
        self, lines: Mapping[str, Callable[[View], float | None]], limits: tuple[float, float] | None = None
    ) -> None:
        self._lines = lines
        self._shown: object = None
        series = [
            {"name": name, "type": "line", "showSymbol": False, "data": []}
            | {"lineStyle": {"type": "dashed" if "threshold" in name.lower() else "solid", "width": 2}}
            for name in lines
        ]
        self.chart = ui.echart(
            {
                "animation": False,
                "color": COLOURS,
                "legend": {"top": 0, "icon": "roundRect", "itemHeight": 3, "itemWidth": 16},
                "grid": {"left": 40, "right": 16, "top": 32, "bottom": 28},
                "xAxis": {"min": -HISTORY_S, "max": 0, "axisLabel": {"formatter": "{value} s"}},
                "yAxis": {"axisLine": {"show": False}, "axisTick": {"show": False}}
                | ({"min": limits[0], "max": limits[1]} if limits else {}),
                "series": series,
            }
        ).style("width: 100%; height: 210px; flex: none")

    def show(self, view: View) -> None:
        history = view.history(HISTORY_S)
        if (shown := (view.t, len(history))) == self._shown:
            return
        self._shown = shown
        sampled = {int(past.t * MOST_POINTS / HISTORY_S): past for past in history}.values()
        for series, line in zip(self.chart.options["series"], self._lines.values(), strict=True):
            series["data"] = tuple((round(past.t - view.t, 2), line(past)) for past in sampled)
        self.chart.update()
