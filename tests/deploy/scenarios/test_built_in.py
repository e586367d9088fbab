import json

import pytest

from deploy.scenarios import built_in_names


@pytest.mark.parametrize("name", built_in_names())
def test_each_built_in_scenario_passes_and_replays_the_same(usher, name, tmp_path):
    played = usher("demo", name, "--fast", "--json", "--record", tmp_path / "run.mcap")
    assert played.returncode == 0, played.stderr
    assert json.loads(played.stdout.splitlines()[-1])["passed"]
    checked = usher("replay", tmp_path / "run.mcap", "--check")
    assert checked.returncode == 0, checked.stdout + checked.stderr
