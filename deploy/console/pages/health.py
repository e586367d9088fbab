"""The findings of `usher doctor`."""

import asyncio
import json
from dataclasses import dataclass, field
from datetime import datetime

from nicegui import background_tasks, ui

from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, sheet_of
from deploy.console.parts.rows import Row, Rows
from deploy.console.parts.visits import when
from deploy.console.videos import USHER
from deploy.office.settings import OfficeSettings
from deploy.robots.settings import RobotSettings
from deploy.runtime.doctor import Finding
from deploy.site.editing import why_fixed
from deploy.site.folder import Site


@dataclass
class Examination:
    """The last one, which every open page shows. The doctor has a process of its own, as it may wait or be slow."""

    began: datetime | None = None
    is_running: bool = False
    findings: list[Finding] = field(default_factory=list)

    def start(self, site: Site, now: datetime) -> None:
        if not self.is_running:
            self.began, self.is_running, self.findings = now, True, []
            background_tasks.create(self._run(site), name="doctor")

    async def _run(self, site: Site) -> None:
        command = *USHER, "doctor", str(site.folder), "--robot", site.table(RobotSettings).kind, "--json"
        pipe = asyncio.subprocess.PIPE
        try:
            doctor = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe, limit=1 << 20)
            assert doctor.stdout
            assert doctor.stderr
            errors, is_whole = asyncio.ensure_future(doctor.stderr.read()), False
            async for line in doctor.stdout:
                if not (is_whole := (said := json.loads(line))["type"] == "summary"):
                    self.findings.append(Finding(said["subject"], said["ok"], said["text"]))
            last_words = (await errors).decode(errors="replace").strip().rpartition("\n")[2]
            await doctor.wait()
            if not is_whole:
                self.findings.append(Finding("the checks", False, last_words.removeprefix("usher: ") or "Cut short."))
        finally:
            self.is_running = False


_last = Examination()


class Health(OfficePanel[tuple[list[Finding], bool]]):
    every_s = 0.5

    def build(self) -> None:
        with card("The doctor's findings") as head:
            with head:
                self._button = ui.button("Run the checks", icon="play_arrow", on_click=self._start)
            self._verdict = ui.label().props("role=status")
            if sends := bool(self.site.table(OfficeSettings).staff):
                ui.label("The checks send a test alert to each of the staff's addresses.").classes("quiet")
            self._rows = Rows(people=False)
        if not (_last.began or sends or why_fixed(self.site)):
            self._start()

    def _start(self) -> None:
        _last.start(self.site, self.now)
        self.reload()

    def read(self) -> tuple[list[Finding], bool]:
        return sorted(_last.findings, key=lambda one: one.ok), _last.is_running

    def draw(self, found: tuple[list[Finding], bool]) -> None:
        findings, is_running = found
        faults = sum(not one.ok for one in findings)
        verdict = f"Faults found: {faults}." if faults else "All is well."
        verdict = f"{verdict} Checked at {when(_last.began, self.now)}." if _last.began else "Not checked yet."
        self._verdict.text, self._button.enabled = "Checking\u2026" if is_running else verdict, not is_running
        self._rows.fill([_row(at, one) for at, one in enumerate(findings)])


def _row(place: int, one: Finding) -> Row:
    subject = one.subject if one.subject[1:2].isupper() else one.subject[:1].upper() + one.subject[1:]
    return Row(str(place), subject, one.text, (), "OK" if one.ok else "Fault", "good" if one.ok else "bad")


PAGE = Page("/health", "Health", "monitor_heart", sheet_of(Health), 65)
