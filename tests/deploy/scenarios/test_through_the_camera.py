"""Rendered mannequins, the real perception and the whole tree, on the virtual clock."""

import pytest


@pytest.mark.parametrize("name", ["calm", "tour"])
def test_it_passes_from_pixels(name, usher):
    result = usher("demo", name, "--lockstep")
    assert result.returncode == 0, result.stderr
