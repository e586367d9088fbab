"""Saving a subtree as a figure, with a preview."""

import asyncio
import re
from base64 import b64encode
from functools import partial

from nicegui import background_tasks, ui

from knowledge.reasons.records import TreeSpec
from perception.errors import InputError
from trees.drawing.subtree import Subtree, find, name_of, path_of, subtree

_LAYOUTS = {"fitted": "Fitted to a page", "diagram": "Top-down diagram", "outline": "Outline"}
MOST_AT_FIRST = 60
"""A subtree with more nodes than this is first offered with fewer levels."""


class Export:
    """The statuses are those of the moment when it was opened."""

    def __init__(self, spec: TreeSpec, top: int, statuses: str) -> None:
        self._spec, self._top, self._statuses, self._previews = spec, top, statuses, 0
        levels = subtree(spec, top).levels
        fitting = [
            depth for depth in range(2, levels + 1) if len(list(subtree(spec, top, depth).walk())) <= MOST_AT_FIRST
        ]
        depth = max(fitting, default=2)
        with ui.context.client.content, ui.dialog(value=True) as dialog, ui.element().classes("card export") as card:
            card.props["role"], card.props["aria-label"] = "group", "Export"
            ui.label("Export a subtree").classes("heading")
            with ui.element().classes("form wrap"):
                self._name = ui.input("Subtree", value=path_of(spec, top)).props("debounce=300 autocomplete=off")
                self._depth = ui.number("Levels", value=depth if depth < levels else None, min=1, placeholder="all")
                self._depth.classes("narrow").props("stack-label")
                self._layout = ui.select(_LAYOUTS, label="Layout", value="fitted")
                self._with_statuses, self._legend = (
                    ui.checkbox("Statuses", value=True),
                    ui.checkbox("Legend", value=True),
                )
            self._refusal = ui.label().classes("refusal").props("role=alert")
            with ui.element().classes("preview"):
                self._preview = ui.element("img").props('alt="The figure"')
            with ui.element().classes("form"):
                for ending in ("svg", "png", "pdf"):
                    ui.button(ending.upper(), on_click=partial(self._save, ending), icon="download")
                ui.element().classes("grow")
                ui.button("Close", on_click=dialog.close).props("flat")
        for field in (self._name, self._depth, self._layout, self._with_statuses, self._legend):
            field.on_value_change(self._show)
        dialog.on("hide", dialog.delete)
        background_tasks.create(self._show(), name="preview")

    async def _show(self) -> None:
        self._previews += 1
        own, part = self._previews, self._chosen()
        if part and (drawn := await self._drawn(part, "svg")) and own == self._previews:
            self._preview.props["src"] = f"data:image/svg+xml;base64,{b64encode(drawn).decode()}"

    async def _save(self, ending: str) -> None:
        if part := self._chosen():
            name = re.sub(r"\W+", "-", name_of(self._spec, part.place)).strip("-").lower()[:80] or "tree"
            ui.download.content(await self._drawn(part, ending), f"{name}.{ending}")

    def _chosen(self) -> Subtree | None:
        name, levels = self._name.value or "", self._depth.value
        try:
            top = self._top if name == path_of(self._spec, self._top) else find(self._spec, name) if name.strip() else 0
        except InputError as refusal:
            self._refusal.text = f"Not drawn: {refusal}"
            return None
        self._refusal.text = ""
        return subtree(self._spec, top, max(1, int(levels)) if levels else None)

    async def _drawn(self, part: Subtree, ending: str) -> bytes:
        statuses, layout, legend = (
            self._statuses * bool(self._with_statuses.value),
            self._layout.value,
            self._legend.value,
        )

        def draw() -> bytes:
            # Imported late, since Matplotlib would add to the start and the memory of every console.
            from trees.drawing.figure import figure

            return figure(part, statuses, layout, legend=bool(legend)).written_as(ending)

        return await asyncio.to_thread(draw)
