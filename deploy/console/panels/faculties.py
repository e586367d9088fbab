"""Whether helping, offers and imitation are at work at this site, and what would switch each on."""

from dataclasses import dataclass

from nicegui import ui

from behaviours.commands.robot import Ability
from behaviours.helping.expecting import GRAPH
from behaviours.helping.things import TAUGHT, kinds_of
from behaviours.imitation.lesson import known_key
from behaviours.perceiving.robot import ROBOT
from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.robots.robot import robot_of
from deploy.runtime.service import Setup
from deploy.services.vision.service import own_camera
from knowledge.helping.models import MODELS

NAME_THINGS = "under Things in the debugger, or as helping.things in site.toml."
ADD_CAMERA = "Fix a webcam above the desk, and run: usher calibrate SITE --webcam NUMBER."
THINGS = '# Under [helping]\nthings = [{ name = "badge", colour = "green" }]'
OFFER = '# Under [offers]\nthings = [{ name = "a map", after = "directions" }]'


@dataclass(frozen=True)
class Standing:
    faculty: str
    is_on: bool
    advice: str
    example: str = ""
    """For site.toml."""


def standings(setup: Setup, view: View) -> list[Standing]:
    things = len(kinds_of(setup.site.config.helping.things, view[TAUGHT]))
    # A robot that is only drawn has a webcam for its eye, which faces the visitor and cannot look down.
    sees_desk = "webcam" not in robot_of(setup.site).peripherals or setup.scripted or own_camera(setup) is not None
    return [_helping(setup, view, things, sees_desk), _offers(setup), _imitation(setup, view, things, sees_desk)]


def _helping(setup: Setup, view: View, things: int, sees_desk: bool) -> Standing:
    if steps := [f"Name what lies on the desk, {NAME_THINGS}"] * (not things) + [ADD_CAMERA] * (not sees_desk):
        advice = " ".join(["The robot can help a visitor who cannot reach or find a thing.", *steps])
        return Standing("Helping", False, advice, "" if things else THINGS)
    if can_push := Ability.PUSH in view[ROBOT].abilities:
        advice = "It slides a thing over to a visitor who cannot reach it."
    else:
        advice = "It points out a thing that a visitor cannot reach or find."
        if Ability.PUSH in robot_of(setup.site).abilities:
            advice += " To let it slide things, set robot.allow_contact = true and run: usher calibrate SITE."
    if not any(node.step.conditions for node in view[GRAPH].nodes.values()):
        if MODELS[setup.site.config.helping.model].learns_by_watching(can_practise=can_push):
            advice += " It has to see a thing taken first, so take one a few times while it watches."
        else:
            advice += " The paper's model learns only by doing, so press Practise, under Things in the debugger."
    return Standing("Helping", True, advice)


def _offers(setup: Setup) -> Standing:
    settings = setup.site.settings
    if not settings.offers.things:
        advice = "The robot can offer a map, a leaflet or help. List them in site.toml, and restart the desk."
        return Standing("Offers", False, advice, OFFER)
    if settings.vision.read_faces:
        return Standing("Offers", True, "It reads from face and posture whether an offer is wanted.")
    advice = (
        "It asks whether an offer is wanted. With vision.read_faces = true it would read that from face and posture, "
        "which is regulated in some places."
    )
    return Standing("Offers", True, advice)


def _imitation(setup: Setup, view: View, things: int, sees_desk: bool) -> Standing:
    if steps := [f"Name two things or more, {NAME_THINGS}"] * (things < 2) + [ADD_CAMERA] * (not sees_desk):
        opening = "The robot can learn how the desk should look. Try Play on screen under Arrangements."
        return Standing("Imitation", False, " ".join([opening, *steps]))
    if not view[known_key(setup.site.config)].goals:
        return Standing("Imitation", True, "It knows no arrangement yet. Press Teach at the desk, under Arrangements.")
    return Standing("Imitation", True, "It has been shown how the desk should look.")


class Faculties(Panel):
    title, page, rank, needs, every_s = "What else it can do", "robot", 70, "live desk", 1.0

    def build(self) -> None:
        self._list = ui.element().classes("stack")

    def show(self, view: View) -> None:
        assert self.run.setup
        if self.changed(found := standings(self.run.setup, view)):
            with self._list.clear():
                for one in found:
                    with ui.element():
                        ui.label(f"{one.faculty} {'on' if one.is_on else 'off'}").classes("heading")
                        ui.label(one.advice)
                        if one.example:
                            ui.label(one.example).classes("quiet").style("font: 12px monospace; white-space: pre-wrap")
