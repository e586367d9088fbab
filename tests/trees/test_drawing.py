import json
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from deploy import cli
from perception.errors import InputError
from tests.rig import Rig
from trees import drawing

ACTIVITIES = ("Perceive", "Predict", "Monitor", "Help", "Gesture", "Explain")


@pytest.fixture(scope="module")
def spec():
    return Rig().engine.spec


def tree(*arguments):
    return CliRunner().invoke(cli.build(), ["tree", *arguments], catch_exceptions=False).stdout


def flat(node):
    return [node["name"], *(name for child in node["children"] for name in flat(child))]


def levels(node):
    return 1 + max(map(levels, node["children"]), default=0)


def test_every_drawing_has_every_node(spec):
    names, whole = [node.name for node in spec], drawing.subtree(spec)
    assert flat(json.loads(drawing.as_json(whole))) == names
    assert all(name in line for name, line in zip(names, drawing.as_text(whole).splitlines(), strict=True))
    assert drawing.as_dot(whole).count(" -> ") == len(names) - 1
    boxes = ElementTree.fromstring(drawing.as_svg(whole)).findall("{*}g")
    assert all(name in box.find("{*}text").text for name, box in zip(names, boxes, strict=True))
    assert len({box.get("transform") for box in boxes}) == len(names)


def test_three_levels_fit_a_slide_and_name_the_six_activities():
    text, svg = tree("--depth", "3"), ElementTree.fromstring(tree("--depth", "3", "--format", "svg"))
    assert len(text.splitlines()) <= 20 and max(map(len, text.splitlines())) <= 110
    assert int(svg.get("width")) <= 1280 and int(svg.get("height")) <= 720
    labels = {box.find("{*}text").text.strip("→?=*†… ") for box in svg.findall("{*}g")}
    assert all(name in labels and name in text.split() for name in ACTIVITIES)


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_a_subtree_is_cut_at_the_depth_and_counts_what_it_hides(spec, depth):
    def size(node):
        return 1 + node.get("hidden", 0) + sum(map(size, node["children"]))

    top = drawing.find(spec, "help")
    cut, whole = (json.loads(drawing.as_json(drawing.subtree(spec, top, to))) for to in (depth, None))
    assert (cut["name"], cut["id"], levels(cut), size(cut)) == ("Help", top, depth, len(flat(whole)))


def test_a_node_is_found_by_its_name_or_by_names_above_it():
    assert tree("STAY  safe", "--depth", "1") == "Stay safe  (selector) …\n"
    assert tree("act/touch stop/stop") == "Stop  (decides to stop)\n"


def test_every_node_can_be_named(spec):
    for place in range(0, len(spec), 23):
        path = "/".join(spec[above].name for above in reversed(list(drawing.lineage(spec, place))))
        assert spec[drawing.find(spec, path)].name == spec[place].name


@pytest.mark.parametrize(
    ("name", "advice"), [("Stop", "Act/Stay safe/Touch stop/Stop"), ("Explian", '"Explain"'), ("", '"Perceive"')]
)
def test_an_unknown_or_ambiguous_name_is_refused_with_the_choices(spec, name, advice):
    with pytest.raises(InputError, match=advice):
        drawing.find(spec, name)
