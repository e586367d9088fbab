"""Erasing a person, or one visit, from a staff page."""

from datetime import datetime
from typing import Any

from nicegui import ui

from deploy.console.office_panel import OfficePanel
from deploy.console.parts.forms import Form, Values
from deploy.office import audit
from deploy.office.erasure.steps import ErasureReport, erase
from deploy.runtime.channel import Channel
from deploy.runtime.worker import Worker
from deploy.site.folder import Site
from knowledge.receiving.visits import LoggedVisit
from perception.errors import FormError, InputError

LONGEST_S = 3600.0
_WARNING = (
    "They are taken out of the log, the recordings, the desk's appointments and its messages. This cannot be undone."
)


def ask_to_erase(panel: OfficePanel[Any], entry: LoggedVisit | None = None) -> None:
    """Without a visit, it asks for a name: someone may be only in the appointments."""

    def save(values: Values) -> ErasureReport:
        who = " ".join(values["name"].split()) if entry is None else entry.visitor if values["all"] else str(entry.id)
        if entry is None and not any(map(str.isalpha, who)):
            raise FormError({"name": "Give their full name."})
        report = _in_a_worker(panel.site, who, panel.viewer.user.name, panel.now)
        if not (report.found or report.faults):
            raise FormError({"name": " ".join(["The desk holds nothing under this name.", *report.notes])})
        return report

    def tell(report: ErasureReport) -> None:
        panel.reload()
        with Form("The erasure is not complete" if report.faults else "Erased") as form:
            ui.label(f"Visits erased: {report.visits}. Recordings that they were taken out of: {report.recordings}.")
            for words, classes in (*((x, "wrong") for x in report.faults), *((x, "") for x in report.notes)):
                ui.label(words).classes(f"notice-box {classes}")
        form.close_button()

    with Form(f"Erase {entry.visitor}?" if entry else "Erase a person") as form:
        if entry:
            form.add(
                "all", ui.radio({True: "Every visit under this name", False: f"Only visit {entry.id}"}, value=True)
            )
        else:
            form.text("name", "Their full name")
        ui.label(_WARNING)
    form.submit("Erase", save, tell, destroys=True)


def _in_a_worker(site: Site, who: str, by: str, now: datetime) -> ErasureReport:
    """Rewriting recordings can take minutes, during which the pages have to go on."""
    worker = Worker(f"{__name__}:work", site, who, by, now)
    try:
        if (report := worker.answer(ErasureReport, LONGEST_S)) is None:
            raise InputError("The erasure was cut short, and is not complete. Erase them again.")
        return report
    finally:
        worker.stop()


def work(channel: Channel, site: Site, who: str, by: str, now: datetime) -> None:
    report = erase(site, who, now.date())
    audit.note_erasure(site, now, by, report)
    channel.send(report)
