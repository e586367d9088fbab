"""Settings changed by dotted keys, from `--set` or from a file."""

import pytest

from deploy.site.folder import open_site
from deploy.site.overrides import SET, assignments
from deploy.site.toml import read_toml
from perception.errors import InputError


@pytest.fixture(scope="module")
def site():
    return open_site(None)


def test_each_value_is_read_as_its_setting_needs_and_the_rest_of_a_table_is_kept(site):
    options = ["motion.method=Perlin noise", " motion.size = 0.5", "name=2027", 'languages=["de", "en"]', "seed=7"]
    config = site.overridden(assignments(options), SET).config
    assert (config.motion.method, config.motion.size, config.name) == ("Perlin noise", 0.5, "2027")
    assert (config.languages, config.seed, config.reception) == (("de", "en"), 7, site.config.reception)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["motion.methd=still"], '--set: motion.methd is not known; did you mean "method"'),
        (["motion.method=stil"], "--set: motion.method is \"stil\"; choose 'keeping in step'"),
        (["motion=still"], "motion is a table; add a full stop and one of method, size"),
        (["motion.size"], "--set takes KEY=VALUE"),
        (["seed=1", "seed=2"], "seed is given twice"),
        (["languages=[en]"], "languages is not valid TOML"),
        (["phrases.greet.hello=Hi"], "phrases can be set only in phrases.toml"),
    ],
)
def test_a_wrong_option_is_refused_with_the_choices(site, options, message):
    with pytest.raises(InputError, match=message):
        site.overridden(assignments(options), SET)


@pytest.mark.parametrize("key", ['"motion.methd"', "motion.methd"])
def test_a_wrong_dotted_key_in_a_file_gets_its_line(site, tmp_path, key):
    path = tmp_path / "study.toml"
    path.write_text(f'[[condition]]\n[condition.settings]\n"motion.size" = 0.5\n{key} = "still"\nseed = 1\n')
    with pytest.raises(InputError, match=r"line 4: condition\[1\].settings.motion.methd is not known"):
        site.overridden(read_toml(path)["condition"][0]["settings"], path, "condition", 0, "settings")
