"""What the simulator and the controller cost, in CPU time."""

from collections.abc import Callable, Iterator
from pathlib import Path

from behaviours.commands.base import Start
from behaviours.commands.robot import Perform
from deploy.lab.figures import Figure, mean_ms
from deploy.robots.controller import Controller
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.driver import SimDriver
from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from knowledge.bodies.gate import Gate
from knowledge.bodies.reaching import reach


def figures(data: Path | None) -> Iterator[Figure]:
    lobby = Lobby("pepper")
    yield from (_rendering(lobby, count) for count in (1, 10))
    lobby.close()
    driver = SimDriver("pepper", lambda: 0.0, pixels=False)
    controller, gate = Controller(driver, driver.body, RobotSettings()), Gate(driver.body)
    yield _cost("controller_idle_poll", lambda i: controller.poll(i / 1000), 10_000)
    controller.send(Start(1, Perform("wave")))
    yield _cost("controller_moving_poll", lambda i: controller.poll(10 + i / 25), 75)
    yield _cost("reach", lambda i: reach(gate, "right", (0.25, -0.1 - i / 500, 0.9), {}), 50)


def _rendering(lobby: Lobby, count: int) -> Figure:
    puppets = [Puppet(i, (1.1 + 0.3 * i, 0.2 * i * (-1) ** i)) for i in range(count)]
    return _cost(f"render_{count}", lambda i: lobby.render(Stage(tuple(p.mannequin(i) for p in puppets)), {}), 40)


def _cost(name: str, work: Callable[[int], object], trials: int) -> Figure:
    work(0)
    return Figure(name, mean_ms(work, range(1, trials + 1)), "ms", trials)
