"""How the robot is choosing its body motion, and trials of that."""

import io
import zipfile
from functools import partial
from typing import get_args

from nicegui import run, ui

from behaviours.motion.moving import METHOD, MOTION, MoveBy
from behaviours.motion.trials import TRIAL, EndTrial, StartTrial
from deploy.console.panel import Panel
from deploy.console.plot import COLOURS, Plot
from deploy.console.view import View
from deploy.services.trials import folder_of
from knowledge.motion.methods import DEFAULT, Method


class MotionPanel(Panel):
    title = "Motion"

    def build(self) -> None:
        with ui.element().classes("form wrap"):
            self._methods = {
                method: self.button(method[0].upper() + method[1:], partial(self.send, MoveBy(method)))
                for method in get_args(Method)
            }
        self._status = ui.label().classes("quiet")
        with ui.element().style("display: flex; flex: none"):
            self._belief = _bars("Belief in each state", {"min": 0, "max": 1})
            self._energies = _bars("Candidates' free energy", {"scale": True})
        self._plot = Plot({"in step": lambda view: now.in_step if (now := view[MOTION]) else None}, limits=(0, 1))
        self._has_trials = bool(self.run.setup and not self.run.setup.experiment)
        if self._has_trials:
            self._build_trials()

    def _build_trials(self) -> None:
        ui.label("Trial").classes("heading")
        with ui.element().classes("form wrap"):
            self._condition = ui.select(list(get_args(Method)), label="Condition", value=DEFAULT)
            self._freeze, self._reset = ui.checkbox("Freeze learning", value=True), ui.checkbox("Reset learning")
        self.text_box("Participant id", "Start trial", self._start, 32, keep=True)
        with ui.element().classes("form wrap"):
            self._end = self.button("End trial", lambda: self.send(EndTrial()))
            self.button("Download trials", self._download)
            self._trial = ui.label().classes("quiet")

    def show(self, view: View) -> None:
        assert self.run.config
        method, motion, trial = view[METHOD] or self.run.config.motion.method, view[MOTION], view[TRIAL]
        self._plot.show(view)
        if self.changed(method, what="method"):
            for name, button in self._methods.items():
                button.props.update({"outline": name != method, "aria-pressed": name == method})
        if self.changed(motion):
            self._status.text = f"Moving along: {motion.method}." if motion else "Not moving along with anyone."
            states = sorted(motion.belief if motion else (), key=lambda state: state[1])
            names = ["in step" if chance > 0.5 else "apart" for _, chance in states]
            _fill(self._belief, names, [belief for belief, _ in states])
            energies = motion.energies if motion else ()
            _fill(self._energies, ["chosen", *[""] * len(energies)][: len(energies)], list(energies))
        if self._has_trials:
            self._end.enabled = trial is not None
            self._trial.text = (
                f"{trial.plan.participant}, {trial.plan.name}, {view.t - trial.began:.0f} s" if trial else ""
            )

    def _start(self, participant: str) -> None:
        try:
            self.send(StartTrial(participant, self._condition.value, bool(self._freeze.value), bool(self._reset.value)))
        except ValueError as error:
            ui.notify(f"Not started: {error}.", type="negative")

    async def _download(self) -> None:
        if archive := await run.io_bound(self._zipped):
            ui.download.content(archive, "trials.zip")
        else:
            ui.notify("There has been no trial yet.")

    def _zipped(self) -> bytes:
        assert self.site
        folder, packed = folder_of(self.site), io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(folder.glob("*/*.csv")):
                archive.write(path, path.relative_to(folder))
        return packed.getvalue() if archive.filelist else b""


def _bars(title: str, scale: dict[str, object]) -> ui.echart:
    options = {
        "animation": False,
        "color": COLOURS,
        "title": {"text": title, "top": 4, "textStyle": {"fontSize": 12, "fontWeight": "normal"}},
        "grid": {"left": 40, "right": 16, "top": 32, "bottom": 24},
        "xAxis": {"type": "category", "data": [], "axisLabel": {"interval": 0}},
        "yAxis": {"splitNumber": 2, **scale},
        "series": [{"type": "bar", "data": []}],
    }
    return ui.echart(options).style("width: 50%; height: 140px")


def _fill(chart: ui.echart, labels: list[str], values: list[float]) -> None:
    chart.options["xAxis"]["data"], chart.options["series"][0]["data"] = labels, values
    chart.update()
