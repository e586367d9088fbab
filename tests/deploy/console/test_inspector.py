from pathlib import Path

import pytest

from deploy.console.parts.inspector import built_at


@pytest.mark.parametrize("name", ["Stay safe", "Staff stop", "Robot health"])
def test_a_composites_source_is_the_line_that_builds_it(name):
    path, _, line = built_at(name).rpartition(":")
    assert Path(path).name == "safety.py"
    assert f'"{name}"' in Path(path).read_text().splitlines()[int(line) - 1]
