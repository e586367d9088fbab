"""What Today and History both show of a visit."""

from datetime import datetime

from nicegui import ui

from deploy.console.parts.forms import Form
from deploy.site.folder import Site
from knowledge.receiving.visits import LoggedVisit


def when(at: datetime | None, now: datetime) -> str:
    """With its day unless that is today, and its year unless that is this one."""
    if at is None:
        return ""
    return (
        f"{at:%H:%M}"
        if at.date() == now.date()
        else f"{at:%a %-d %b}{f' {at.year}' * (at.year != now.year)}, {at:%H:%M}"
    )


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    return f"{round(seconds)} s" if seconds < 59.5 else f"{minutes} min" if minutes < 120 else f"{minutes // 60} h"


def joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def kind_titles(site: Site) -> dict[str, str]:
    """By name."""
    return {kind.name: site.config.local(kind.title) for kind in site.config.reception.kinds}


def show_details(site: Site, entry: LoggedVisit, now: datetime) -> None:
    facts = (
        ("Visit", str(entry.id)),
        ("Company", entry.company),
        ("Kind", kind_titles(site).get(entry.kind, entry.kind)),
        *entry.details,
        ("Host", entry.host),
        ("Room", entry.room),
        ("Appointment", when(entry.due, now)),
        ("Arrived", joined(when(entry.arrived, now), entry.desk)),
        ("Host's answer", joined((entry.answer or "").capitalize(), when(entry.answered, now))),
        ("Agreement", entry.agreement and f"Version {entry.agreement}, accepted {when(entry.agreed_at, now)}"),
        ("Signed out", when(entry.left, now)),
    )
    with Form(entry.visitor) as form, ui.element().classes("particulars"):
        for name, value in facts:
            if value:
                ui.label(name).classes("quiet")
                ui.label(value)
    form.close_button()
