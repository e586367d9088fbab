"""Past visits: their figures, searching them, exporting them and erasing someone."""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from urllib.parse import urlencode

from nicegui import app, ui
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from deploy.console.access import for_administrators
from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, sheet_of
from deploy.console.parts.erasing import ask_to_erase
from deploy.console.parts.listing import PAGE_ROWS, Pager, search_box, tiles
from deploy.console.parts.rows import Action, Row, Rows, Tone
from deploy.console.parts.visits import duration, joined, kind_titles, show_details, when
from deploy.console.parts.why import explain_visit
from deploy.console.run import Run
from deploy.console.widget import Widget
from deploy.office import audit, export, visitor_log
from deploy.office.settings import OfficeSettings
from knowledge.receiving import history
from knowledge.receiving.history import Filter, Period, Unit
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.receiving.visits import LoggedVisit

EXPORT, DAYS_AT_FIRST, EXPORTED_AT_ONCE = "/history/visits.csv", 30, 500
Found = tuple[Unit, list[Period], list[LoggedVisit]]
_TONES: dict[str, Tone] = {"in the building": "good", "signed out": "plain", "not signed out": "late"}
_LABELS = {"hour": "%H:%M", "day": "%-d %b", "month": "%b %Y"}


class _Bars(Widget, component="bars.js"):
    pass


class History(OfficePanel[Found]):
    every_s = 30.0

    def build(self) -> None:
        today, kinds = self.now.date(), kind_titles(self.site)
        with ui.element().classes("bar"):
            self._fields = {
                "words": search_box("Search names and companies, or #number", self._filter),
                "first": ui.input("From", value=str(today - timedelta(DAYS_AT_FIRST - 1))).props(
                    "type=date stack-label"
                ),
                "last": ui.input("To", value=str(today)).props("type=date stack-label"),
                "status": ui.select({"": "Any"} | {x: x.capitalize() for x in _TONES}, label="Status", value=""),
                "kind": ui.select({"": "Any"} | kinds, label="Kind", value=""),
            }
            self._fields["kind"].visible = bool(kinds)
            for name in self._fields.keys() - {"words"}:
                self._fields[name].on_value_change(self._filter)
        self._figures = tiles("Visits", "Hosts who answered", "Average wait")
        with ui.element().classes("charts"):
            with card("Visits over time"):
                self._counts = _Bars()
            with card("Wait for the host's answer"):
                self._waits = _Bars().classes("waits")
        with card("Visitor log") as head:
            if self.viewer.user.may("administrator"):
                with head:
                    ui.button("Erase a person", on_click=lambda: ask_to_erase(self)).props("flat color=negative")
                    ui.button("Export", icon="download", on_click=self._export).props("outline")
            self._rows, self._pager = Rows("Visitor", "Host", "Arrived", "Signed out"), Pager(self.reload)
        days = self.site.table(OfficeSettings).keep_days
        ui.label(f"Visits are deleted after {days:g} days.").classes("quiet")

    def _typed(self) -> dict[str, str]:
        return {name: field.value or "" for name, field in self._fields.items()}

    def _filter(self) -> None:
        wanted = _filter_of(self._typed())
        is_wrong = bool(wanted.first and wanted.last and wanted.first > wanted.last)
        self._fields["last"].props.update({"error": is_wrong or None, "error-message": "This is before From."})
        self._pager.turn_to(0)

    def _export(self) -> None:
        ui.download.from_url(f"{EXPORT}?{urlencode(self._typed())}")

    def read(self) -> Found:
        wanted, now = _filter_of(self._typed()), self.now
        with visitor_log.opened(self.site) as log:
            unit, periods = history.periods(log, wanted, now)
            return unit, periods, history.page(log, wanted, now, periods, self._pager.skip, PAGE_ROWS)

    def draw(self, found: Found) -> None:
        (unit, periods, entries), now = found, self.now
        visits, answered = sum(one.visits for one in periods), sum(one.answered for one in periods)
        wait = duration(sum(one.waited_s for one in periods) / answered) if answered else "\u2013"
        texts = f"{visits:,}", f"{answered / visits:.0%}" if visits else "\u2013", wait
        for figure, text in zip(self._figures, texts, strict=True):
            figure.text = text
        labels = [f"{one.start:{_LABELS[unit]}}" for one in periods]
        self._counts.show(labels=labels, values=[one.visits for one in periods], unit="", empty="No visits")
        minutes = [round(one.waited_s / one.answered / 60, 1) if one.answered else None for one in periods]
        self._waits.show(labels=labels, values=minutes, unit=" min", empty="No host has answered")
        self._rows.fill([self._row(entry, now) for entry in entries], "No visit fits these filters.")
        self._pager.show(len(entries), visits)

    def _row(self, entry: LoggedVisit, now: datetime) -> Row:
        actions = [Action("Details", partial(show_details, self.site, entry, now), "menu")]
        actions.append(Action("Why?", partial(explain_visit, self.viewer, entry), "menu"))
        if self.viewer.user.may("administrator"):
            actions.append(Action("Erase", partial(ask_to_erase, self, entry), "menu"))
        cells, status = (entry.host, when(entry.arrived, now), when(entry.left, now)), entry.status(now)
        detail = joined(entry.company, f"Visit {entry.id}")
        return Row(str(entry.id), entry.visitor, detail, cells, status.capitalize(), _TONES[status], actions)


def _filter_of(typed: Mapping[str, str]) -> Filter:
    """A day that is missing or half typed leaves that end open."""
    wanted = Filter(typed.get("words", ""), status=typed.get("status", ""), kind=typed.get("kind", ""))
    with suppress(ValueError):
        wanted = replace(wanted, first=date.fromisoformat(typed.get("first", "")))
    with suppress(ValueError):
        wanted = replace(wanted, last=date.fromisoformat(typed.get("last", "")))
    return wanted


def _serve_export(run: Run) -> None:
    setup = run.setup
    assert setup

    @app.get(EXPORT)
    def download(request: Request) -> Response:
        if not request.user.may("administrator"):
            return for_administrators(run.title)
        site, now = setup.site, setup.now(setup.clock())
        with visitor_log.opened(site) as log:
            numbers = history.numbers(log, _filter_of(request.query_params), now)
            # Without the search, which may be a name.
            audit.record(log.database, now, request.user.name, "Exported visits", f"visits: {len(numbers):,}")

        def content() -> Iterator[bytes]:
            yield export.heading()
            for at in range(0, len(numbers), EXPORTED_AT_ONCE):
                # Each batch may be asked for by another thread.
                with closing(VisitorLog(site.database, site.zone)) as log:
                    entries = log.among(numbers[at : at + EXPORTED_AT_ONCE])
                yield export.rows(entries, now)

        headers = {
            "content-disposition": f'attachment; filename="visits-{now:%Y-%m-%d}.csv"',
            "cache-control": "no-store",
        }
        return StreamingResponse(content(), headers=headers, media_type="text/csv")


PAGE = Page("/history", "History", "history", sheet_of(History), 20, "receptionist", prepare=_serve_export)
