"""Which robot stacks this machine can run."""

import os

import pytest

from deploy.robots.icub import install
from deploy.robots.pepper.connection import load_qi
from perception.errors import InputError


def require(kind):
    """Skip the test, with the reason, where this kind of robot's stack is not installed. In CI, fail it."""
    try:
        if kind == "pepper":
            load_qi()
        elif kind == "icub":
            install.find()
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
