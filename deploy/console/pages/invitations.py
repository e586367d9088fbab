"""The visits to come, and pre-registering more."""

from datetime import timedelta

from nicegui import ui

from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, sheet_of
from deploy.console.parts.booking import BookingForm, booking_actions
from deploy.console.parts.listing import PAGE_ROWS, Pager, search_box
from deploy.console.parts.rows import Row, Rows, Tone
from deploy.console.parts.visits import joined
from deploy.office import invitations, registrations
from deploy.office.sources import expected
from deploy.office.today import fits
from perception.sources.calendars.appointment import Appointment

Found = tuple[list[Appointment], int, dict[str, str]]
"""A page of them, how many fit the search, and how each guest's invitation has fared."""
_FATES: dict[str, tuple[str, Tone]] = {
    "": ("Not invited", "plain"),
    "queued": ("Sending", "busy"),
    "sent": ("Invited", "good"),
}


class Coming(OfficePanel[Found]):
    every_s = 3.0

    def build(self) -> None:
        with ui.element().classes("bar"):
            self._search = search_box("Search visitors, hosts and companies", lambda: self._pager.turn_to(0))
            ui.button("Pre-register", icon="person_add", on_click=lambda: BookingForm(self))
        with card("Visits to come"):
            self._rows, self._pager = Rows("Visitor", "Host", "Time", "Room"), Pager(self.reload)

    def read(self) -> Found:
        today, words, skip = self.now.date(), self._search.value or "", self._pager.skip
        coming = expected(self.site, today, today + timedelta(days=1, seconds=invitations.AHEAD_S))
        fitting = [one for one in coming if fits(words, one.visitor, one.host, one.company, one.room)]
        shown = fitting[skip : skip + PAGE_ROWS]
        fates = (registrations.delivery_of(self.site, id_) for id_ in {one.booking for one in shown} - {""})
        return shown, len(fitting), {guest: fate for of_one in fates for guest, fate in of_one.items()}

    def draw(self, found: Found) -> None:
        shown, total, fates = found
        empty = "No visit fits the search." if self._search.value else "No visits are booked yet."
        self._rows.fill([self._row(at, one, fates.get(one.guest, "")) for at, one in enumerate(shown)], empty)
        self._pager.show(len(shown), total)

    def _row(self, place: int, one: Appointment, fate: str) -> Row:
        tag, tone = _FATES.get(fate, ("Not delivered", "bad")) if one.booking else ("From a calendar", "plain")
        day = {0: "Today", 1: "Tomorrow"}.get((one.start.date() - self.now.date()).days, f"{one.start:%A %-d %B %Y}")
        cells = one.host, "Any time" if one.all_day else f"{one.start:%H:%M}", one.room
        detail, key = joined(one.company, fate * (fate not in _FATES)), f"{place} {one.visitor} {one.start}"
        return Row(key, one.visitor, detail, cells, tag, tone, booking_actions(self, one), day)


PAGE = Page("/invitations", "Invitations", "forward_to_inbox", sheet_of(Coming), 10, "receptionist")
