"""Who changed or erased what."""

from nicegui import ui

from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, sheet_of
from deploy.console.parts.listing import PAGE_ROWS, Pager, search_box
from deploy.console.parts.rows import Row, Rows
from deploy.office import audit
from deploy.office.audit import AuditEntry


class Audit(OfficePanel[list[AuditEntry]]):
    every_s = 5.0

    def build(self) -> None:
        with ui.element().classes("bar"):
            self._search = search_box("Search the audit", lambda: self._pager.turn_to(0))
        with card("Changes and erasures"):
            self._rows, self._pager = Rows("What", "Who", "When", people=False), Pager(self.reload)

    def read(self) -> list[AuditEntry]:
        return audit.entries(self.site, self._search.value or "", self._pager.skip, PAGE_ROWS)

    def draw(self, found: list[AuditEntry]) -> None:
        rows = [Row(one.id, one.action, one.detail, (one.who, f"{one.at:%a %-d %b %Y, %H:%M}")) for one in found]
        self._rows.fill(rows, "Nothing fits the search." if self._search.value else "Nothing has been changed yet.")
        self._pager.show(len(found), None)


PAGE = Page("/audit", "Audit", "fact_check", sheet_of(Audit), 60)
