from importlib.metadata import version

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["visits", "--export", "kept.csv", "--erase", "Ana Ruiz"], "each stand alone"),
        (["study", "imitation", "--model", "mine.safetensors"], "takes no --model"),
        (["study", "nonverbal", "--sweep"], "takes no --sweep"),
        (["study", "gestures", "--set", "tremor_mm=6"], "takes no --set"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(usher, tmp_path, arguments, message):
    result = usher(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("command", [("visits", "--export"), ("tree", "-o")])
def test_an_output_replaces_only_an_earlier_one_of_its_kind(usher, tmp_path, command):
    staff = tmp_path / "staff.csv"
    staff.write_text("Name\nTom Bell\n")
    refused = usher(*command, staff)
    assert (refused.returncode, staff.read_text()) == (2, "Name\nTom Bell\n")
    assert "would be overwritten" in refused.stderr
    assert [usher(*command, tmp_path / "new.csv").returncode for _ in range(2)] == [0, 0]


def test_the_version_is_the_packages(usher):
    assert usher("--version").stdout == f"usher {version('usher-robot')}\n"
