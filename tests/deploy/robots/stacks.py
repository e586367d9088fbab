"""Which robot stacks this machine can run."""

import os

import pytest

from perception.errors import InputError


def or_skip(start):
    """What `start` returns. A stack that is not installed skips the test with the reason, but fails it in CI."""
    try:
        return start()
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
