import pytest

from deploy.robots.pepper import senses, tablet
from deploy.robots.pepper.connection import Connection
from deploy.robots.pepper.driver import NEEDED, PepperDriver
from deploy.robots.pepper.standin import PepperStandIn
from tests.deploy.robots.stacks import require


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    """A busy machine must not look like a lost robot."""
    monkeypatch.setattr(senses, "SILENCE_S", 20.0)
    monkeypatch.setattr(tablet, "AGAIN_S", 0.1)


@pytest.fixture
def pepper():
    require("pepper")
    standin = PepperStandIn(pixels=False)
    yield standin
    standin.close()


@pytest.fixture
def unconnected(pepper):
    """Makes drivers, with changes to the `[robot.pepper]` table."""
    made = []

    def make(dry_run=False, **changes):
        table = type(pepper.settings.pepper)(**pepper.settings.pepper.model_dump() | changes)
        made.append(PepperDriver(pepper.settings.model_copy(update={"pepper": table, "dry_run": dry_run})))
        return made[-1]

    yield make
    for each in made:
        each.close(hand_back=False)


@pytest.fixture
def driver(unconnected):
    made = unconnected()
    made.connect()
    return made


@pytest.fixture
def other(pepper):
    """Another program that uses the robot."""
    connection = Connection(pepper.settings.pepper)
    connection.open()
    connection.fetch(*NEEDED, "ALAudioDevice", "ALTabletService")
    yield connection
    connection.close()
