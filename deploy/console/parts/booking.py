"""The form that pre-registers a visitor or a group, and what else staff can do with an appointment."""

import asyncio
import base64
import itertools
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any

from nicegui import ui

from behaviours.languages.texts import own_name
from deploy.console.office_panel import OfficePanel
from deploy.console.parts.forms import Form, Values
from deploy.console.parts.rows import Action
from deploy.console.parts.visits import duration, kind_titles
from deploy.office import by_hand, invitations, registrations
from deploy.office.registrations import Booking, Guest
from knowledge.receiving.directory import code_of
from perception.errors import FormError, InputError
from perception.sources.calendars.appointment import Appointment, is_address

LENGTHS_MIN = 15, 30, 45, 60, 90, 120, 180, 240, 480
_GUEST = {"name": "Visitor's name", "email": "Email", "company": "Company"}
_NO_MAIL = "This desk has no mail server, so it sends no invitations. You can pass on each visitor's code yourself."


class BookingForm:
    def __init__(self, panel: OfficePanel[Any], booking: Booking | None = None) -> None:
        site, soon = panel.site, (panel.now + timedelta(hours=1)).replace(minute=0, second=0, microsecond=0)
        self._panel, self._old = panel, booking or Booking((Guest(""),), "", soon)
        self._guests: dict[int, tuple[Guest, ui.element, ui.input]] = {}
        self._numbers, old = itertools.count(), self._old
        with Form("Change the visit" if booking else "Pre-register visitors", wide=True) as self._form:
            form, self._list = self._form, ui.element().classes("fields")
            for guest in old.guests:
                self._add(guest)
            with ui.element().classes("across"):
                ui.button("Add a visitor", icon="add", on_click=lambda: self._add(Guest(""))).props("flat dense")
                ui.button("Paste a list", icon="content_paste", on_click=self._paste).props("flat dense")
            form.search("host", "Host", partial(by_hand.suggest_hosts, site), old.host)
            with ui.element().classes("across"):
                form.text("day", "Day", f"{old.start:%Y-%m-%d}", kind="date")
                form.text("time", "Time", f"{old.start:%H:%M}", kind="time")
                lengths = {minutes: _length(minutes) for minutes in sorted({*LENGTHS_MIN, old.minutes})}
                form.add("minutes", ui.select(lengths, label="Length", value=old.minutes))
                form.text("room", "Room", old.room)
            with ui.element().classes("across"):
                if kinds := kind_titles(site):
                    kind = old.kind if old.kind in kinds else next(iter(kinds))
                    form.add("kind", ui.select(kinds, label="Kind of visit", value=kind))
                if (spoken := site.settings.spoken)[1:]:
                    names, code = (
                        {x: own_name(x) for x in spoken},
                        old.language if old.language in spoken else spoken[0],
                    )
                    form.add("language", ui.select(names, label="Language of the invitation", value=code))
            if registrations.can_invite(site):
                form.lines("message", "Message in the invitation", old.message)
                words = "Mail each visitor an invitation, with a QR code, a calendar entry and directions"
                form.add("invite", ui.checkbox(words, value=old.invite))
            else:
                ui.label(_NO_MAIL).classes("notice-box")
        form.submit("Save" if booking else "Register", self._save, self._done)

    def _add(self, guest: Guest) -> None:
        number = next(self._numbers)
        with self._list, ui.element().classes("across guest") as row:
            name, *_ = (self._form.text(f"{number}.{x}", label, getattr(guest, x)) for x, label in _GUEST.items())
            remove = ui.button(icon="close", color=None, on_click=lambda: self._remove(number)).props("flat dense")
            remove.props["aria-label"] = "Take this visitor off the list"
        self._guests[number] = guest, row, name

    def _remove(self, number: int) -> None:
        self._guests.pop(number)[1].delete()
        self._form.drop(*(f"{number}.{field}" for field in _GUEST))

    def _paste(self) -> None:
        def read(values: Values) -> tuple[Guest, ...]:
            if not 0 < len(guests := registrations.guests_in(values["list"])) <= registrations.MOST_GUESTS:
                raise FormError({"list": f"Paste from 1 to {registrations.MOST_GUESTS} visitors."})
            return guests

        def take(guests: tuple[Guest, ...]) -> None:
            for number in [number for number, (_, _, name) in self._guests.items() if not name.value]:
                self._remove(number)
            for guest in guests:
                self._add(guest)

        with Form("Paste a list") as form:
            hint = "One to a line, with a name, an address and a company. Cells from a spreadsheet work too."
            form.lines("list", "Visitors", hint=hint).props("autofocus")
        form.submit("Add them", read, take)

    def _save(self, values: Values) -> Booking:
        panel, site = self._panel, self._panel.site
        typed = {n: replace(old, **{x: values[f"{n}.{x}"] for x in _GUEST}) for n, (old, _, _) in self._guests.items()}
        filled = {n: one for n, one in typed.items() if (one.name + one.email + one.company).strip()}
        filled = filled or dict(itertools.islice(typed.items(), 1))
        given = {
            name: values[name]
            for name in ("host", "minutes", "room", "kind", "language", "message", "invite")
            if name in values
        }
        booking = replace(self._old, guests=tuple(filled.values()), start=_start(values, panel), **given)
        try:
            stored = (registrations.change if booking.id else registrations.register)(site, booking, panel.now)
        except FormError as error:
            names = {f"guests.{at}.{x}": f"{number}.{x}" for at, number in enumerate(filled) for x in _GUEST}
            raise FormError({(names | {"start": "day"}).get(x, x): text for x, text in error.fields.items()}) from None
        panel.audit("Changed a booking" if booking.id else "Pre-registered visitors", _audited(stored))
        return stored

    def _done(self, booking: Booking) -> None:
        is_mailed = (
            booking.invite and registrations.can_invite(self._panel.site) and any(x.email for x in booking.guests)
        )
        done = "Saved." if self._old.id else f"Registered for {booking.start:%a %-d %b, %H:%M}."
        ui.notify(done + " The invitations are on their way." * (is_mailed and not self._old.id))
        self._panel.reload()


def _length(minutes: int) -> str:
    return f"{minutes} min" if minutes % 60 else duration(60 * minutes) if minutes > 60 else "1 h"


def _start(values: Values, panel: OfficePanel[Any]) -> datetime:
    try:
        day = date.fromisoformat(values["day"])
    except ValueError:
        raise FormError({"day": "Choose a day."}) from None
    if not 2000 < day.year < 3000:
        raise FormError({"day": "Check the year."})
    try:
        return datetime.combine(day, time.fromisoformat(values["time"]), panel.site.zone)
    except ValueError:
        raise FormError({"time": "Choose a time."}) from None


def _audited(booking: Booking) -> str:
    return f"booking {booking.id[:8]}: {len(booking.guests)} on {booking.start:%-d %b %Y, %H:%M}"


def booking_actions(panel: OfficePanel[Any], one: Appointment) -> list[Action]:
    """One from a calendar is changed there, and so has only its code."""
    site = panel.site

    def stored() -> Booking:
        if booking := registrations.booking(site, one.booking):
            return booking
        raise InputError("This visit has been cancelled meanwhile.")

    async def change() -> None:
        if booking := await panel.fetch(stored):
            BookingForm(panel, booking)

    def resend() -> None:
        if not registrations.resend(site, one.booking, panel.now, one.guest):
            raise InputError("This visitor has no mail address. Add one with Change.")
        panel.audit("Sent an invitation again", f"booking {one.booking[:8]}")

    async def ask_to_cancel() -> None:
        def cancel(values: Values) -> None:
            whole = values.get("whole", True)
            registrations.cancel(site, one.booking, panel.now, "" if whole else one.guest)
            panel.audit(
                "Cancelled a booking" if whole else "Took a visitor off a booking", f"booking {one.booking[:8]}"
            )

        if booking := await panel.fetch(stored):
            with Form(f"Cancel the visit of {one.visitor}?") as form:
                ui.label("The code stops working, and whoever had an invitation is told.")
                if len(booking.guests) > 1:
                    form.add("whole", ui.checkbox(f"Cancel it for the whole group of {len(booking.guests)}"))
            form.submit("Cancel the visit", cancel, lambda _: panel.reload(), destroys=True, back="Keep it")

    actions = [] if is_address(one.visitor) else [Action("Show the code", partial(_show_code, one), "menu")]
    if one.booking:
        actions += [Action("Change", change, "menu"), Action("Cancel the visit", ask_to_cancel, "menu")]
        if registrations.can_invite(site):
            again = partial(panel.act, resend, "The invitation is on its way.")
            actions.insert(-1, Action("Send the invitation again", again, "menu"))
    return actions


async def _show_code(one: Appointment) -> None:
    picture = await asyncio.to_thread(invitations.picture, code := code_of(one))
    with Form(one.visitor) as form, ui.element().classes("code"):
        source = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
        ui.element("img").props.update(src=source, alt=f"The QR code for {code}")
        ui.label(f"Code {code}, for {one.start:%A %-d %B}")
        save = ui.link("Save the picture", source)
        save.props["download"] = f"{code}.png"
    form.close_button()
