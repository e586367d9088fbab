"""The staff list: whom visitors can ask for."""

import threading
from contextlib import suppress
from functools import partial

from nicegui import ui
from nicegui.events import UploadEventArguments

from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, sheet_of
from deploy.console.parts.forms import Form, Values, confirm
from deploy.console.parts.listing import PAGE_ROWS, Pager, search_box
from deploy.console.parts.rows import Action, Row, Rows
from deploy.console.run import Run
from deploy.office import staff_editing
from deploy.office.by_hand import colleagues_fitting
from knowledge.storage.database import UNUSABLE
from perception import limits
from perception.errors import InputError
from perception.sources.staff_list import Colleague

_LABELS = {"name": "Name", "first": "First name", "last": "Last name", "email": "Email", "room": "Room"}


class StaffList(OfficePanel[tuple[list[Colleague], int]]):
    every_s = 5.0

    def build(self) -> None:
        self.say_if_fixed()
        with ui.element().classes("bar"):
            self._search = search_box("Search staff", lambda: self._pager.turn_to(0))
            ui.button("Upload a list", icon="upload", on_click=self._upload).props("outline")
            ui.button("Add a colleague", icon="person_add", on_click=lambda: self._edit(None))
        with card("Staff whom visitors can ask for"):
            self._rows, self._pager = Rows("Name", "Department", "Room"), Pager(self.reload)

    def read(self) -> tuple[list[Colleague], int]:
        fitting = colleagues_fitting(staff_editing.colleagues(self.site), self._search.value or "")
        return fitting[self._pager.skip :][:PAGE_ROWS], len(fitting)

    def draw(self, found: tuple[list[Colleague], int]) -> None:
        self._rows.fill(list(map(self._row, found[0])), "Nobody fits the search.")
        self._pager.show(len(found[0]), found[1])

    def _row(self, one: Colleague) -> Row:
        def remove() -> None:
            staff_editing.remove(self.site, one)
            self.audit("Removed a colleague", one.name)

        ask = partial(
            confirm, f"Remove {one.name}?", "Visitors can no longer ask for them.", "Remove", remove, self._done
        )
        actions = Action("Edit", partial(self._edit, one)), Action("Remove", ask, "menu")
        tag = "" if one.email or one.notify else "No address"
        return Row(f"{one.name} {one.key}", one.name, one.email, (one.department, one.room), tag, "late", actions)

    async def _edit(self, one: Colleague | None) -> None:
        def save(values: Values) -> None:
            self.audit(
                "Changed a colleague" if one else "Added a colleague", staff_editing.save(self.site, one, values).name
            )

        if cells := await self.fetch(lambda: staff_editing.cells_of(self.site, one)):
            with Form(f"Edit {one.name}" if one else "Add a colleague") as form:
                for column, text in cells.items():
                    form.text(column, _LABELS.get(column, column.capitalize()), text)
            form.submit("Save", save, self._done)

    def _upload(self) -> None:
        chosen: list[tuple[bytes, str]] = []

        async def take(upload: UploadEventArguments) -> None:
            chosen[:] = [(await upload.file.read(), upload.file.name)]

        def save(_: Values) -> None:
            if not chosen:
                raise InputError("Choose a file first.")
            self.audit("Replaced the staff list", f"people: {staff_editing.replace_all(self.site, *chosen[0]):,}")

        with Form("Upload a staff list") as form:
            ui.label("It takes the place of the whole list. It needs a column of names, and may have any others.")
            too_large = partial(ui.notify, "That file is too large.", type="negative")
            box = ui.upload(label="CSV or XLSX file", on_upload=take, auto_upload=True, max_file_size=limits.TABLE.size)
            box.on_rejected(lambda: too_large()).props("flat bordered").classes("full-width")
        form.submit("Replace the list", save, self._done, destroys=True)

    def _done(self, _: object) -> None:
        ui.notify("Saved. The desk knows it in a few seconds.")
        self.reload()


def _read_ahead(run: Run) -> None:
    """A long list takes a second to read for the first time."""

    def read() -> None:
        with suppress(*UNUSABLE):
            if run.site:
                colleagues_fitting(staff_editing.colleagues(run.site), "a")

    threading.Thread(target=read, daemon=True).start()


PAGE = Page("/staff", "Staff", "groups", sheet_of(StaffList), 50, prepare=_read_ahead)
