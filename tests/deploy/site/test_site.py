import re

import pytest

from deploy.site.folder import EXAMPLE, open_site
from deploy.site.template import write_site
from perception.errors import InputError


def site_with(folder, text, name="site.toml"):
    (folder / "site.toml").touch()
    (folder / name).write_text(text)
    return open_site(folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[robot]\nkind = "peper"', r"""line 2: robot.kind is "peper"; choose 'icub', 'pepper', 'screen' or 'sim'"""),
        ("\n[safety]\n\ntouch_stop = 3", 'line 4: safety.touch_stop is not known; did you mean "touch_stop_s"'),
        ("[robbot]", 'line 1: robbot is not known; did you mean "robot"'),
        ('timezone = "Mars/Olympus"', 'line 1: timezone is "Mars/Olympus"'),
        ("[safety]\nbattery_rest_percent = 50", "safety is wrong: battery_resume_percent must be above"),
        ("name = Example", "not valid TOML.*line 1"),
        ("# " + "x" * 300_000, "larger than the limit"),
    ],
    ids=range(7),
)
def test_a_wrong_setting_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        site_with(tmp_path, text)


def test_a_site_rewords_some_phrases_and_keeps_the_rest(tmp_path):
    phrases = site_with(tmp_path, '[greeting]\ngoodbye = "Tschüss, sagt {site}."', "phrases.toml").config.phrases
    assert phrases["greeting.goodbye"] == "Tschüss, sagt {site}."
    assert "morning" in phrases["greeting.morning"]


@pytest.mark.parametrize(
    ("text", "message"),
    [('goodby = "Bye"', 'did you mean "greeting.goodbye"'), ('goodbye = "Bye {whom}"', "has no blank {whom}")],
)
def test_a_wrong_phrase_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=f"line 2.*{re.escape(message)}"):
        site_with(tmp_path, f"[greeting]\n{text}", "phrases.toml")


def test_a_new_site_opens_also_with_each_of_its_comments_switched_on(tmp_path):
    write_site(tmp_path)
    assert open_site(tmp_path).settings.robot.kind == "sim"
    lines = (tmp_path / "site.toml").read_text().splitlines()
    settings = [number for number, line in enumerate(lines) if re.match(r"# \w+ = ", line)]
    assert len(settings) > 20
    for number in settings:
        site_with(tmp_path, "\n".join([*lines[:number], lines[number][2:], *lines[number + 1 :]]))


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "site.toml").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        write_site(tmp_path)
    assert (tmp_path / "site.toml").read_text() == "mine"


def test_a_second_desk_on_one_site_is_refused(tmp_path):
    site = site_with(tmp_path, "")
    with site.occupied(), pytest.raises(InputError, match="already running"), site.occupied():
        pass


def test_the_doctor_names_what_is_missing(usher, tmp_path):
    site_with(tmp_path, '[robot]\nkind = "pepper"\n[running]\ncamera = 97')
    result = usher("doctor", tmp_path)
    assert result.returncode == 1
    assert "FAULT  robot" in result.stdout
    assert "camera 97" in result.stdout


def test_a_wrong_secret_is_not_shown(tmp_path):
    with pytest.raises(InputError, match=r"line 2: running\.heartbeat is wrong") as refusal:
        site_with(tmp_path, '[running]\nheartbeat = "s3cret"')
    assert "s3cret" not in str(refusal.value)


def test_no_command_writes_into_the_built_in_example(usher):
    before = sorted(EXAMPLE.iterdir())
    assert usher("visits").returncode == 0
    assert sorted(EXAMPLE.iterdir()) == before
