"""What stands around a list: its search box, its figures and its pages."""

from collections.abc import Callable

from nicegui import ui

PAGE_ROWS = 50


def search_box(label: str, changed: Callable[[], object]) -> ui.input:
    box = ui.input(placeholder=label, on_change=lambda: changed()).classes("search")
    box.props("clearable autocomplete=off maxlength=200 debounce=60")
    box.props["aria-label"] = label
    with box.add_slot("prepend"):
        ui.icon("search")
    return box


def tiles(*names: str) -> list[ui.label]:
    """Returns their figures."""
    figures = []
    with ui.element().classes("tiles"):
        for name in names:
            with ui.element().classes("tile").props(f'role=group aria-label="Figure: {name}"'):
                figures.append(ui.label("\u2013").classes("figure"))
                ui.label(name)
    return figures


class Pager:
    def __init__(self, turned: Callable[[], object]) -> None:
        self.skip, self._turned = 0, turned
        with ui.element().classes("pager") as self._bar:
            self._place = ui.label()
            self._back, self._on = (
                ui.button(icon=icon, color=None, on_click=lambda _, by=by: self.turn_to(self.skip + by * PAGE_ROWS))
                .props("flat dense")
                .props(f'aria-label="{label}"')
                for icon, by, label in (("chevron_left", -1, "Previous page"), ("chevron_right", 1, "Next page"))
            )
        self._bar.visible = False

    def turn_to(self, skip: int = 0) -> None:
        self.skip = max(0, skip)
        self._turned()

    def show(self, shown: int, total: int | None) -> None:
        """Where the total is not known, a full page is taken to have another after it."""
        if self.skip and not shown:
            self.turn_to(self.skip - PAGE_ROWS)
        has_more = shown == PAGE_ROWS if total is None else self.skip + shown < total
        self._place.text = f"{self.skip + 1:,} to {self.skip + shown:,}" + ("" if total is None else f" of {total:,}")
        self._back.enabled, self._on.enabled, self._bar.visible = self.skip > 0, has_more, self.skip > 0 or has_more
