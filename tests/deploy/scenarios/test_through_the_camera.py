"""Rendered mannequins, the real perception and the whole tree, on the virtual clock."""

import pytest

UNSTEADY = pytest.mark.xfail(reason="in some runs the robot does not ask its question again after it has helped")


@pytest.mark.parametrize("name", ["calm", pytest.param("tour", marks=UNSTEADY)])
def test_it_passes_from_pixels(name, usher):
    result = usher("demo", name, "--lockstep")
    assert result.returncode == 0, result.stderr
