"""The form for checking a visitor in by hand."""

from functools import partial
from typing import Any

from nicegui import ui

from behaviours.commands.office import CheckedIn
from behaviours.receiving.details import COMPANY, label_of
from deploy.console.office_panel import OfficePanel
from deploy.console.parts.forms import Form, Values
from deploy.console.parts.visits import kind_titles
from deploy.office import by_hand
from deploy.office.by_hand import Arrival, addressed
from knowledge.receiving.names import as_spoken
from perception.errors import FormError
from perception.sources.calendars.appointment import Appointment, is_address


class CheckInForm:
    """It asks what the kiosk would: the kind of visit, that kind's fields, and the site's agreement."""

    def __init__(self, panel: OfficePanel[Any], booked: Appointment | None = None) -> None:
        self._panel, self._booked, self._config = panel, booked, panel.site.config
        reception, kinds = self._config.reception, kind_titles(panel.site)
        self._asked: list[str] = []
        with Form("Check in a visitor") as self._form:
            form, name = self._form, as_spoken(booked.visitor) if booked and not is_address(booked.visitor) else ""
            form.text("visitor", "Visitor's name", name)
            host = addressed(booked.host, booked.host_email) if booked else ""
            form.search("host", "Host", partial(by_hand.suggest_hosts, panel.site), host)
            form.text(COMPANY, "Company", booked.company if booked else "")
            if kinds:
                first = (booked and reception.kind(booked.kind)) or reception.kinds[0]
                kind = form.add("kind", ui.select(kinds, label="Kind of visit", value=first.name))
                kind.visible = len(kinds) > 1
                self._further = ui.element().classes("fields")
                kind.on_value_change(lambda change: self._ask_for(change.value))
                self._ask_for(first.name)
            if agreement := reception.agreement:
                title = self._config.local(agreement.title)
                with ui.expansion(f"Read: {title}").props("dense"):
                    ui.label(self._config.local(agreement.text)).classes("whitespace-pre-line")
                form.add("agreed", ui.checkbox(f"They have accepted: {title}"))
        form.submit("Check in", self._save, self._done)

    def _ask_for(self, name: str) -> None:
        kind = self._config.reception.kind(name)
        self._form.drop(*self._asked)
        self._asked = [label_of(one, self._config) for one in (kind.fields if kind else ()) if one.name != COMPANY]
        self._asked = [f"field {label}" for label in dict.fromkeys(self._asked)]
        self._further.visible = bool(self._asked)
        with self._further.clear():
            for field in self._asked:
                self._form.text(field, field.removeprefix("field "))

    def _save(self, values: Values) -> CheckedIn:
        panel, kind = self._panel, self._config.reception.kind(values.get("kind") or "")
        required = (one for one in (kind.fields if kind else ()) if one.required)
        names = (COMPANY if one.name == COMPANY else f"field {label_of(one, self._config)}" for one in required)
        faults = {name: "This kind of visit needs it." for name in names if not values[name].strip()}
        if not values.get("agreed", True):
            faults["agreed"] = "Every visitor has to accept the agreement first."
        given = ((name.removeprefix("field "), " ".join(values[name].split())) for name in self._asked)
        details = tuple((label, text) for label, text in given if text)
        texts = values["visitor"], values["host"], values[COMPANY], kind.name if kind else ""
        arrival = Arrival(*texts, details, "agreed" in values, self._booked)
        if faults := by_hand.faults_of(panel.site, arrival) | faults:
            raise FormError(faults)
        return by_hand.check_in(panel.site, arrival, panel.viewer.user.name, panel.now, rehearsal=panel.is_rehearsal)

    def _done(self, result: CheckedIn) -> None:
        if result.host_told:
            ui.notify(f"Checked in. {result.host} is being told.")
        else:
            ui.notify(f"Checked in. The desk cannot reach {result.host}, so please tell them.", type="warning")
        self._panel.reload()
