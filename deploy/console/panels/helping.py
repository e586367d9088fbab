"""The action graph, the prediction error, and teaching the things on the desk."""

import base64
import io
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from nicegui import events, ui
from PIL import Image
from pydantic import ValidationError

from behaviours.commands.robot import Ability
from behaviours.helping.expecting import EXPECTED, GRAPH
from behaviours.helping.practising import Practise
from behaviours.helping.things import TAUGHT, THINGS, Teach, WatchDesk
from behaviours.perceiving.robot import ROBOT
from deploy.console.panel import Panel
from deploy.console.plot import COLOURS, Plot
from deploy.console.view import View
from deploy.services.vision.service import INSET, own_camera
from knowledge.helping.graph import ActionGraph, ActionStep
from perception.objects.settings import MOST_KINDS, Kind, clash

PATCH_PX = 3
_AXES = {
    "grid": {"left": 60, "right": 60, "top": 20, "bottom": 50},
    "xAxis": {"show": False, "max": "dataMax"},
    "yAxis": {"show": False, "max": "dataMax", "inverse": True},
}
"""Without axes, ECharts would squash the labels to fit the graph to its box."""


def _name(step: ActionStep) -> str:
    return ": ".join((step.primitive, *step.conditions))


class Helping(Panel):
    title, rank = "Helping", 20

    def build(self) -> None:
        self._now = ui.label().classes("why")
        lines = {
            "prediction error": lambda view: (expected := view[EXPECTED]) and expected.error,
            "threshold": lambda view: (expected := view[EXPECTED]) and expected.threshold,
        }
        self._plot = Plot(lines, limits=(0, 1))
        ui.label("Action graph").classes("heading")
        self._empty = ui.label("Nothing has been practised or watched yet.").classes("empty")
        self._graph = ui.echart({"animation": False, "series": [], **_AXES})

    def show(self, view: View) -> None:
        graph, expected = view[GRAPH], view[EXPECTED]
        self._plot.show(view)
        self._now.text = "No step is expected."
        if expected:
            odds, waited = f"{expected.probability:.0%}", f"{expected.elapsed_s:.1f} s, usually {expected.usual_s:.1f}"
            self._now.text = (
                f'After "{_name(expected.after)}" comes "{_name(expected.step)}" ({odds}). Waited {waited}.'
            )
        active = (expected.after.key, expected.step.key) if expected else ()
        if self.changed(graph, active):
            series, rows = _drawn(graph, active)
            self._empty.set_visibility(not graph.nodes)
            self._graph.options["series"] = [series]
            self._graph.style(replace=f"width: 100%; height: {30 + 62 * rows}px; flex: none").update()


def _drawn(graph: ActionGraph, active: tuple[str, ...]) -> tuple[dict[str, Any], int]:
    """Steps run from left to right, each in the column after the step that first leads to it."""
    led_to = {key for node in graph.nodes.values() for key in node.following}
    columns: dict[str, int] = {}
    for root in sorted(graph.nodes, key=led_to.__contains__):
        queue = [(root, 0)]
        for key, column in queue:
            if key not in columns:
                columns[key] = column
                queue += [(child, column + 1) for child in graph.nodes[key].following]
    filled: dict[int, int] = defaultdict(int)
    data = []
    for key, column in columns.items():
        node, colour = graph.nodes[key], COLOURS[1 if key in active else 0 if graph.nodes[key].step.conditions else 5]
        label = f"{_name(node.step)}\nseen {node.count}, {node.usual_s:.1f} s" if node.count else _name(node.step)
        data.append({"id": key, "name": label, "value": [column, filled[column]], "itemStyle": {"color": colour}})
        filled[column] += 1
    links = [
        {"source": key, "target": child, "label": {"show": True, "formatter": f"{count / node.count:.0%}"}}
        for key, node in graph.nodes.items()
        for child, count in node.following.items()
    ]
    looks = {"coordinateSystem": "cartesian2d", "symbolSize": 14, "edgeSymbol": ["none", "arrow"]}
    label_style = {"show": True, "position": "bottom", "fontSize": 11, "lineHeight": 14}
    return {"type": "graph", "data": data, "links": links, "label": label_style} | looks, max(
        filled.values(), default=0
    )


class DeskThings(Panel):
    title, rank, needs, every_s = "Things", 21, "live desk", 0.3

    def build(self) -> None:
        self._shown: Image.Image | None = None
        self._taught: tuple[Kind, ...] = ()
        with ui.element().classes("form wrap"):
            self.button("Look at the desk", lambda: self.send(WatchDesk()))
            self._practise = self.button("Practise", lambda: self.send(Practise()))
        with ui.element().classes("form wrap"):
            self._name = ui.input("Name", placeholder="badge").props("autocomplete=off maxlength=40")
            self._height = ui.number("Height, cm", value=2.5, min=0.1, max=30, step=0.5).classes("narrow")
        ui.label("To teach a thing, type its name and click on it in the picture.").classes("quiet")
        self._list = ui.element().classes("form wrap")
        self._picture = ui.interactive_image(on_mouse=self._teach, cross=True).style(
            "width: 100%; max-width: 480px; flex: none"
        )

    def show(self, view: View) -> None:
        self._taught = view[TAUGHT]
        self._practise.set_enabled(Ability.PUSH in view[ROBOT].abilities)
        if jpeg := self.picture():
            self._shown = shown = Image.open(io.BytesIO(jpeg))
            if (setup := self.run.setup) and own_camera(setup):
                self._shown = shown.crop(((1 - INSET) * shown.width, (1 - INSET) * shown.height, *shown.size))
            self._shown.save(file := io.BytesIO(), "JPEG", quality=90)
            self._picture.source = "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
        seen = [f"{thing.name}: {thing.state}" for thing in view[THINGS]]
        if self.changed(self._taught, seen):
            with self._list.clear():
                for kind in self._taught:
                    self.button(f"Forget {kind.name}", partial(self.send, Teach(kind, forget=True)))
                ui.label(", ".join(seen)).classes("quiet")

    def _teach(self, click: events.MouseEventArguments) -> None:
        if self._shown is None or self.site is None:
            return
        x, y = round(click.image_x), round(click.image_y)
        patch = self._shown.crop((x - PATCH_PX, y - PATCH_PX, x + PATCH_PX, y + PATCH_PX))
        colour = "#" + np.median(np.array(patch), axis=(0, 1)).astype(np.uint8).tobytes().hex()
        try:
            kind = Kind(name=(self._name.value or "").strip(), colour=colour, height_m=(self._height.value or 0) / 100)
        except ValidationError as errors:
            error = errors.errors()[0]
            advice = {"name": "Type its name first.", "height_m": "Give a height of up to 30 cm."}
            said = advice.get(str(error["loc"][0]), f"Not that colour: {error['msg'].removeprefix('Value error, ')}.")
            ui.notify(said, type="negative")
            return
        kinds = (*self.site.settings.helping.things, *(one for one in self._taught if one.name != kind.name), kind)
        if trouble := clash(kinds) or (len(kinds) > MOST_KINDS and f"there are {MOST_KINDS} things already"):
            ui.notify(f"Not taught: {trouble}.", type="negative")
        else:
            self.send(Teach(kind))
