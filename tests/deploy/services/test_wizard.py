"""Who may direct the robot."""

from types import SimpleNamespace

import pytest

from behaviours.perceiving.robot import StaffStop
from behaviours.wizard.operator import TakeOver
from deploy.console.pages.wizard import PAGE
from deploy.office.accounts import User
from deploy.services.wizard.service import start
from deploy.site.folder import open_site
from perception.errors import InputError
from trees.engine.engine import Engine


def real_desk(*, console=True, debug=False, **wizard):
    site = open_site(None).overridden({"wizard": wizard}, "the test")
    spec = Engine(site.config).spec
    return SimpleNamespace(site=site, spec=spec, preview=console, debuggable=debug, rehearsal=False)


def test_a_real_robot_takes_an_operator_only_with_the_sites_leave_and_only_an_administrator_gets_the_page():
    assert start(real_desk()).intercept(0.0, [TakeOver(), StaffStop()]) == [StaffStop()]
    assert start(real_desk(enabled=True)) is start(real_desk(debug=True)) is None
    assert not User("ravi", "receptionist").may(PAGE.role)


@pytest.mark.parametrize(
    ("desk", "advice"),
    [({"hold": ["greet"]}, "set wizard.enabled"), ({"take_over": True, "enabled": True, "console": False}, "headless")],
)
def test_a_desk_that_would_wait_for_an_operator_whom_it_cannot_have_does_not_start(desk, advice):
    with pytest.raises(InputError, match=advice):
        start(real_desk(**desk))
