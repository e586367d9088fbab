"""Stop, Play and Restart in `usher demo`, with a stand-in robot behind its real middleware."""

import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest
import typer

from behaviours.perceiving.robot import POSTURE, ROBOT, STOPPED, StaffStop
from deploy import desk as running
from deploy.cli.commands.demo import demo
from deploy.console.feed import Play
from deploy.console.service import Console
from deploy.scenarios import playing
from tests.deploy.robots.stacks import require

LIFTING = """
linger = 0.5
staff.steps = [{ stop = false }, { wait = 0.5 }]
visitor = [{ enters_at = [1.4, 0.5], steps = [{ face = [0.0, 0.0] }] }]
"""


class Pages(Console):
    """The console without its process: `press` is a message coming up its channel."""

    def __init__(self):
        self.worker, self.requested, self._inbox = SimpleNamespace(), None, []

    def press(self, message):
        self.worker.overhear(message)
        self._inbox.append(message)

    def poll(self, t):
        inbox, self._inbox = self._inbox, []
        self.requested = next((one for one in inbox if isinstance(one, Play)), self.requested)
        return [one for one in inbox if isinstance(one, StaffStop)]

    def announce(self, *_):
        pass

    follow = close = announce


class Run:
    """One scenario's desk."""

    def __init__(self, desk, director):
        self.desk, self.director, self.pages, self.boards = desk, director, director.console, []

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not (self.boards and condition()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
            self.boards.append(self.desk.loop.step(self.desk.setup.clock()).after.board)

    def holds(self, key):
        return self.boards[-1].get(key.name, key.default)

    def moved(self):
        postures = [board[POSTURE.name].joints for board in self.boards if POSTURE.name in board]
        return max(abs(later[name] - angle) for later in postures for name, angle in postures[0].items())


@pytest.mark.parametrize(("robot", "chosen"), [("pepper", Play("lifting")), ("icub", Play(None))])
def test_a_stop_holds_across_play_and_restart_until_staff_lift_it(robot, chosen, monkeypatch, tmp_path):
    require(robot)

    def stop_as_the_scenario_ends(run):
        run.pages.press(chosen)
        run.until(lambda: run.director.finished)
        run.pages.press(StaffStop())

    def outlast_the_script(run):
        run.until(lambda: run.director.over)
        assert all(board.get(STOPPED.name) for board in run.boards) and run.holds(ROBOT).linked and run.moved() < 0.02
        run.pages.press(StaffStop(held=False))
        run.until(lambda: run.moved() > 0.05)

    acts = [stop_as_the_scenario_ends, outlast_the_script]
    staged, start_senses = playing.staged, running.RunningDesk._start_senses

    @contextmanager
    def acted(*arguments, **options):
        with staged(*arguments, **options) as (desk, director):
            desk.loop.run = lambda: acts.pop(0)(Run(desk, director))
            yield desk, director

    (tmp_path / "lifting.toml").write_text(LIFTING)
    monkeypatch.setattr("deploy.cli.commands.demo.BUILT_IN", tmp_path)
    monkeypatch.setattr(playing, "staged", acted)
    monkeypatch.setattr(running, "built_in", lambda role: ())
    monkeypatch.setattr(running.RunningDesk, "_start_senses", lambda *args: (start_senses(*args), args[0].add(Pages())))
    with suppress(typer.Exit):
        demo([str(tmp_path / "lifting.toml")], robot, fast=True, stay=True)
    assert not acts
