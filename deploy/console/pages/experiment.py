"""The experimenter's page: who is at the kiosk, what comes next, and everyone so far."""

from functools import partial

from nicegui import ui

from behaviours.motion.trials import TRIAL
from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, sheet_of
from deploy.console.panel import Panel
from deploy.console.parts.forms import confirm
from deploy.console.parts.rows import Action, Row, Rows, Tone
from deploy.console.reloading import FOLLOW_RESTARTS
from deploy.console.view import View
from deploy.services.experiments.data import Act, DataFolder, Participant, Status, Tally
from deploy.services.experiments.runner import ExperimenterAct, Withdraw

Found = tuple[Status, Tally, list[Participant]]
TONES: dict[str, Tone] = {"under way": "busy", "complete": "good", "ended early": "late"}
WARNINGS = {
    "Repeat the trial": "This attempt is set aside, and the trial starts again from its instructions.",
    "End early": "What they have done is kept, but left out of the report. The next participant takes their order.",
}


class FollowRestarts(Panel):
    """On every page, since the desk starts afresh for each trial, and the console with it."""

    title, page, needs = "Restarts", "banner", "live desk"

    def build(self) -> None:
        if self.run.setup and self.run.setup.experiment:
            ui.run_javascript(FOLLOW_RESTARTS)


class Experiment(OfficePanel[Found]):
    every_s = 0.3

    def build(self) -> None:
        assert self.run.setup and self.run.setup.experiment
        self._data = DataFolder(self.run.setup.experiment)
        self._plan = self._data.plan()
        with card(self._plan.title):
            self._doing = ui.label().style("font-size: 20px").props("role=status")
            self._clock = ui.label().classes("quiet")
            self._buttons = ui.element().classes("bar").style("min-height: 40px")
            with ui.element().classes("bar") as self._kiosk:
                self._link = ui.link("Open the kiosk", new_tab=True).style("color: var(--blue)")
        with ui.element().classes("tiles"):
            self._figures = {name: _tile(name) for name in ("Complete", "Ended early", "Withdrew", "Declined")}
        with card("Participants"):
            self._rows = Rows("Participant", "Consented", "Done", people=False)
            ui.label(f"Kept in {self._data.path}. The commands usher export and usher report read it.").classes("quiet")

    def read(self) -> Found:
        return self._data.status(), self._data.tally(), self._data.participants()

    def show(self, view: View) -> None:
        super().show(view)
        trial, seen = view[TRIAL], len(view.moment.people)
        self._clock.visible = trial is not None
        if trial:
            self._clock.text = f"{view.t - trial.began:.0f} s so far, with {seen or 'nobody'} in view."

    def draw(self, found: Found) -> None:
        status, tally, everyone = found
        self._doing.text = status.doing
        self._kiosk.visible, self._link.props["href"] = bool(status.kiosk), status.kiosk
        if self.changed(status.turn, status.actions, what="buttons"):
            with self._buttons.clear():
                for act in status.actions:
                    button = ui.button(act, on_click=partial(self._press, act, status.turn))
                    button.props["outline"] = act in (*WARNINGS, "Cancel")
        standings = [one.status for one in everyone]
        complete = f"{standings.count('complete')} of {self._plan.participants}"
        figures = complete, standings.count("ended early"), tally.withdrawn, tally.declined
        for label, figure in zip(self._figures.values(), figures, strict=True):
            label.text = str(figure)
        self._rows.fill([self._row(one) for one in reversed(everyone)], "Nobody has taken part yet.")

    def _row(self, one: Participant) -> Row:
        done = f"{one.trials_done} of {len(one.order)} trials"
        done += f", {len(one.interrupted)} interrupted" * bool(one.interrupted)
        order = "; ".join(one.order[: len(self._plan.condition)]) + "; …" * (len(one.order) > len(self._plan.condition))
        erase = Action("Withdraw", partial(self._withdraw, one.id))
        cells = f"{one.consented:%-d %b, %H:%M}", done
        return Row(one.id, one.id, order, cells, one.status.capitalize(), TONES[one.status], [erase])

    def _press(self, act: Act, turn: int) -> None:
        send = partial(self.send, ExperimenterAct(act, turn))
        if act in WARNINGS:
            confirm(f"{act}?", WARNINGS[act], act, lambda: None, lambda _: send())
        else:
            send()

    def _withdraw(self, id_: str) -> None:
        words = "All of their answers and trials are deleted for good. The next participant takes their order."
        confirm(f"Withdraw {id_}?", words, "Delete", lambda: None, lambda _: self.send(Withdraw(id_)))


def _tile(name: str) -> ui.label:
    with ui.element().classes("tile"):
        figure = ui.label().classes("figure")
        ui.label(name)
    return figure


PAGE = Page(
    "/experiment",
    "Experiment",
    "science",
    sheet_of(Experiment),
    -1,
    "receptionist",
    offered=lambda run: run.setup and run.setup.experiment,
)
