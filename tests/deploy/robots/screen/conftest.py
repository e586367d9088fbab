import itertools

import pytest

from behaviours.commands.base import Cancel, Outcome, Start
from deploy.robots.controller import Controller
from deploy.robots.robot import robot_of
from deploy.robots.settings import RobotSettings
from deploy.runtime.clock import Clock
from deploy.site.folder import EXAMPLE, open_site


class Figure:
    """The screen robot under the real controller, with no voice, on a clock that the test moves."""

    def __init__(self):
        self.site = open_site(None).on("screen").overridden({"voice": {"speaker": False}}, EXAMPLE)
        self.expressions, self._times, self._handle = [], itertools.count(0, 0.04), 0
        self.driver = robot_of(self.site).driver()
        self.driver.attach(self.site, Clock(), self.expressions.append)
        self.controller = Controller(self.driver, robot_of(self.site).body, self.site.table(RobotSettings))
        self.run(0.1)

    def run(self, seconds):
        return [one for _ in range(round(seconds / 0.04)) for one in self.controller.poll(next(self._times))]

    def do(self, command, seconds=5.0):
        """In place of the last command. Gives all that was shown meanwhile."""
        self.controller.send(Cancel(self._handle, "robot"))
        self._handle, seen = self._handle + 1, len(self.expressions)
        self.controller.send(Start(self._handle, command))
        self.outcomes = [one for one in self.run(seconds) if isinstance(one, Outcome) and one.handle == self._handle]
        return [expression.values for expression in self.expressions[seen:]]


@pytest.fixture
def figure():
    return Figure()
