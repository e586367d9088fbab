"""Playing a scenario on the simulator, a stand-in or a site's own robot. It waits while the tree is paused."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from behaviours.perceiving.robot import StaffStop
from deploy.console.feed import Playbill
from deploy.console.service import Console
from deploy.desk import RunningDesk
from deploy.robots.robot import robot_of
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.stage import Stage
from deploy.robots.standin import StandIn, start_stand_in
from deploy.runtime.extensions import builder
from deploy.runtime.output import Output
from deploy.runtime.service import Service
from deploy.scenarios import BUILT_IN, built_in_names
from deploy.scenarios.director import Director
from deploy.scenarios.lists import sign_in, with_own_lists
from deploy.scenarios.script import Scenario, read_scenario
from deploy.services.wizard.service import check_holds
from deploy.site.folder import Site, open_site
from deploy.site.overrides import SET, nested
from deploy.site.template import BARE_DESK
from deploy.site.toml import choices, refusal
from knowledge.storage.kept import keep, recall
from perception.percepts.base import Input
from perception.percepts.frames import Camera
from perception.percepts.people import Sighting
from perception.watcher import Watcher
from trees.engine.engine import Engine
from trees.engine.interventions import Intervention
from trees.engine.moment import Moment


class Playback(Director):
    """The script's own time lags the desk's by the pauses so far."""

    def __init__(
        self,
        name: str,
        scenario: Scenario,
        ready: Callable[[], bool],
        stage: Callable[[Stage], None],
        watcher: Watcher | None,
        console: Console | None,
        may_lift: Callable[[], bool],
    ) -> None:
        super().__init__(scenario, ready, self._show, watcher and cast(Watcher, self))
        self.name, self.console, self.stage = name, console, Stage()
        self._shown_on, self._perception, self._may_lift = stage, watcher, may_lift
        self._desk_t = 0.0
        self._paused = False

    def poll(self, t: float) -> Iterator[Input]:
        self._scene.paused_s += (t - self._desk_t) * self._paused
        self._desk_t = t
        for message in super().poll(t - self._scene.paused_s):
            if not isinstance(message, StaffStop) or message.held or self._may_lift():
                yield message
        if self.console:
            self.console.announce(Playbill(self.name, tuple(self.failures) if self.over else None, self.awaits_key))
            self.finished |= self.console.requested is not None

    def follow(self, moment: Moment) -> None:
        self._paused = moment.after.debugging.paused
        lag_s = self._scene.paused_s
        super().follow(replace(moment, t=moment.t - lag_s) if lag_s else moment)

    def observe(self, t: float, sightings: list[Sighting], camera: Camera | None = None) -> list[Input]:
        """Stands in for the watcher, whose percepts have to carry the desk's time."""
        assert self._perception
        return list(self._perception.observe(self._desk_t, sightings, camera))

    def _show(self, stage: Stage) -> None:
        self.stage = stage
        self._shown_on(stage)


class _Supervised(Playback):
    """On a real robot only the debugger intervenes."""

    def poll(self, t: float) -> Iterator[Input]:
        yield from (message for message in super().poll(t) if not isinstance(message, Intervention))


class _Stopped(Service):
    """Presses the stop button before the first tick."""

    def __init__(self) -> None:
        self._inputs = [StaffStop()]

    def poll(self, t: float) -> list[StaffStop]:
        inputs, self._inputs = self._inputs, []
        return inputs


def prepared(
    path: Path, robot: str | None, site_folder: Path | None, settings: Mapping[str, Any] | None = None
) -> tuple[Site, Scenario]:
    """The scenario, and the site as it changes that. `settings` are those of `--set`, which have the last word."""
    given = nested(settings or {})
    site = open_site(site_folder).overridden({name: given[name] for name in given.keys() & {"robot"}}, SET).on(robot)
    spec = Engine(site.config, builder(site)).spec
    scenario = read_scenario(path, spec)
    if "console" in nested(scenario.settings):
        raise refusal(path, ("settings", "console"), "can be set only in site.toml")
    if site_folder is None and not scenario.stocked:
        site = site.overridden(BARE_DESK, path)
    real = site_folder is not None and not robot_of(site).simulated
    # A script neither chooses a site's robot nor changes what a real one may do.
    barred = ("robot", "safety") if real else ()
    tables = {name: table for name, table in nested(scenario.settings).items() if name not in barred}
    kind = site.table(RobotSettings).kind if site_folder else robot
    check_holds(site.config.wizard.hold, spec, site.folder / "site.toml", ("wizard", "hold"))
    for changes, origin, *within in (tables, path, "settings"), (given, SET):
        site = site.overridden(changes, origin, *within)
        check_holds(site.settings.wizard.hold, spec, origin, (*within, "wizard", "hold"))
    labels = [button.label for button in site.settings.wizard.buttons]
    for place, step in scenario.steps:
        if step.press is not None and step.press not in labels:
            raise refusal(path, (*place, "press"), f'is "{step.press}"; {choices(step.press, labels)}')
    return site.on(kind), scenario


def _apart(site: Site, folder: Path) -> Site:
    """With a copy of what it has learned, so that several simulated desks can play on it at once."""
    if site.database.exists():
        keep(folder / site.database.name, recall(site.database))
    return replace(site, state=folder)


@contextmanager
def staged(
    path: Path,
    *,
    robot: str | None = None,
    site_folder: Path | None = None,
    fast: bool = False,
    lockstep: bool = False,
    sound: bool = False,
    headless: bool = True,
    record: Path | None = None,
    output: Output | None = None,
    debug: bool = False,
    stopped: bool = False,
    settings: Mapping[str, Any] | None = None,
    apart: bool = False,
) -> Iterator[tuple[RunningDesk, Playback]]:
    """Running the desk's loop then plays the scenario. `stopped` carries on a stop from the scenario before."""
    site, scenario = prepared(path, robot, site_folder, settings)
    real = site_folder is not None and not robot_of(site).simulated
    simulated = robot_of(site).simulated
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="usher-")))
        site = with_own_lists(_apart(site, scratch) if apart and simulated else site, scenario, scratch)
        stand_in: StandIn | None = None
        # A robot that is only drawn needs no stand-in.
        if not simulated and site_folder is None and not robot_of(site).face:
            stand_in = stack.enter_context(closing(start_stand_in(site.table(RobotSettings).kind, pixels=True)))
            # A rehearsal opens no microphone on this computer, whatever the scenario's settings say.
            speech = site.settings.speech.model_copy(update={"microphone": False})
            site = replace(
                site, settings=site.settings.model_copy(update={"robot": stand_in.settings, "speech": speech})
            )
        # A real robot's camera would not show the scenario's visitors.
        pixels, virtual = not fast and (simulated or stand_in is not None), (fast or lockstep) and simulated
        desk = RunningDesk(
            site,
            camera="robot" if pixels else None,
            output=output,
            record=record,
            headless=headless or virtual,
            virtual=virtual,
            debug=debug or stand_in is not None,
            gallery=tuple(BUILT_IN / f"{name}.toml" for name in built_in_names()),
            rehearsal=scenario.starts.replace(tzinfo=scenario.starts.tzinfo or site.zone),
        )
        stack.enter_context(desk)
        sign_in(desk.setup, scenario)
        if stopped:
            desk.add(_Stopped())
            desk.robot.stopped_in_console = True
        watcher = None if pixels else Watcher(site.settings.vision, site.folder)
        console = next((service for service in desk.services if isinstance(service, Console)), None)
        stage = (stand_in or desk.robot).stage

        def may_lift() -> bool:
            """A script lifts no stop on a real robot, and on any other none that staff have pressed."""
            return not real and not desk.robot.stopped_in_console

        playback = _Supervised if real else Playback
        director = desk.add(playback(path.stem, scenario, lambda: desk.ready, stage, watcher, console, may_lift))
        director.meet(desk.loop)
        if sound:
            # Imported late, since no other demo needs the recogniser.
            from deploy.scenarios.voices import voiced

            director.play_aloud(voiced(scenario, desk, stand_in))
        yield desk, director
