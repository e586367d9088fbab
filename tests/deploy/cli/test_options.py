import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["visits", "--export", "kept.csv", "--erase", "Ana Ruiz"], "each stand alone"),
        (["study", "imitation", "--model", "mine.safetensors"], "takes no --model"),
        (["study", "nonverbal", "--sweep"], "takes no --sweep"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(usher, tmp_path, arguments, message):
    result = usher(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
