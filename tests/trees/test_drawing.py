import json
import random
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from PIL import Image
from typer.testing import CliRunner

from deploy import cli
from knowledge.reasons.records import NodeSpec
from perception.errors import InputError
from tests.rig import Rig, person
from trees.drawing import listing
from trees.drawing.figure import figure
from trees.drawing.layout import lay_out
from trees.drawing.look import with_raised
from trees.drawing.subtree import find, path_of, search, subtree

ACTIVITIES = ("Perceive", "Predict", "Monitor", "Help", "Gesture", "Explain")


@pytest.fixture(scope="module")
def spec():
    return Rig().engine.spec


def tree(*arguments):
    return CliRunner().invoke(cli.build(), ["tree", *arguments], catch_exceptions=False).stdout


def flat(node):
    return [node["name"], *(name for child in node["children"] for name in flat(child))]


def titled(svg):
    groups = (group for group in ElementTree.fromstring(svg).findall("{*}g") if group.find("{*}title") is not None)
    return {group.find("{*}title").text: group for group in groups}


def random_spec(seed):
    rng, spec = random.Random(seed), []

    def grow(parent, level):
        kinds = ["sequence", "selector", "parallel", "decorator"] * (level < 4) + ["condition", "action"] * level
        name = " ".join("w" * rng.randint(1, 12) for _ in range(rng.randint(0, 5)))
        spec.append(NodeSpec(name, kind := rng.choice(kinds), parent))
        place = len(spec) - 1
        for _ in range({"condition": 0, "action": 0, "decorator": 1}.get(kind, rng.randint(0, 4))):
            grow(place, level + 1)

    grow(None, 0)
    return tuple(spec)


def levels(node):
    return 1 + max(map(levels, node["children"]), default=0)


def test_every_drawing_has_every_node(spec):
    names, whole = [node.name for node in spec], subtree(spec)
    assert flat(json.loads(listing.as_json(whole))) == names
    assert all(name in line for name, line in zip(names, listing.as_text(whole).splitlines(), strict=True))
    assert listing.as_dot(whole).count(" -> ") == len(names) - 1
    assert list(titled(figure(whole).written_as("svg"))) == list(dict.fromkeys(names))


def test_three_levels_fit_a_slide_and_name_the_six_activities():
    text, svg = tree("--depth", "3"), ElementTree.fromstring(tree("--depth", "3", "--format", "svg"))
    assert len(text.splitlines()) <= 20 and max(map(len, text.splitlines())) <= 110
    assert int(svg.get("width")) <= 1280 and int(svg.get("height")) <= 720
    labels = titled(ElementTree.tostring(svg))
    assert all(name in labels and name in text.split() for name in ACTIVITIES)


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_a_subtree_is_cut_at_the_depth_and_counts_what_it_hides(spec, depth):
    def size(node):
        return 1 + node.get("hidden", 0) + sum(map(size, node["children"]))

    top = find(spec, "help")
    cut, whole = (json.loads(listing.as_json(subtree(spec, top, to))) for to in (depth, None))
    assert (cut["name"], cut["id"], levels(cut), size(cut)) == ("Help", top, depth, len(flat(whole)))


def test_a_node_is_found_by_its_name_or_by_names_above_it():
    assert tree("STAY  safe", "--depth", "1") == "Stay safe  (selector) …\n"
    assert tree("act/touch stop/stop") == "Stop  (decides to stop)\n"


def test_siblings_of_one_name_are_numbered():
    own = (NodeSpec("Root", "selector", None), NodeSpec("Pick", "sequence", 0), *[NodeSpec("Step", "action", 1)] * 3)
    paths = [path_of(own, place) for place in (2, 3, 4)]
    assert paths == ["Pick/Step", "Pick/Step #2", "Pick/Step #3"] and [find(own, one) for one in paths] == [2, 3, 4]
    with pytest.raises(InputError, match="Step #3"):
        find(own, "Step")


def test_an_exception_is_not_drawn_as_a_failure():
    own = subtree((NodeSpec("Root", "selector", None), NodeSpec("Boom", "action", 0)))
    assert "Boom [raised an exception]" in listing.as_text(own, with_raised("FF", {1}))
    assert "Boom: raised an exception" in titled(figure(own, with_raised("FF", {1})).written_as("svg").decode())


def test_every_node_can_be_named(spec):
    for place in range(0, len(spec), 23):
        assert path_of(spec, find(spec, path_of(spec, place))) == path_of(spec, place)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("Stop", "Act/Stay safe/Touch stop/Stop"),
        ("Explian", '"Explain"'),
        ("", '"Perceive"'),
        ("greetings", '"Greet"'),
        ("Perceive/Calm", '"Act/Calm"'),
        ("Stay safe/qqq", '"Act/Stay safe/Hot joints"'),
    ],
)
def test_an_unknown_or_ambiguous_name_is_refused_with_the_choices(spec, name, advice):
    with pytest.raises(InputError, match=advice):
        find(spec, name)


def test_a_search_takes_any_form_of_a_word_and_puts_a_node_at_work_before_its_dormant_namesake(spec):
    assert spec[search(spec, "greeting")[0]].name == "Greet"
    first, second, *_ = search(spec, "is serving someone")
    statuses = "".join("S" if place == second else "-" for place in range(len(spec)))
    assert search(spec, "is serving someone", statuses)[:2] == [second, first]
    own = (NodeSpec("root", "selector", None), NodeSpec("OpenDoor", "action", 0, description="Turns the handle."))
    assert [search(own, text) for text in ("opening doors", "handles", "window", " ", "?")] == [[1], [1], [], [], []]


@pytest.mark.parametrize("style", ["diagram", "fitted", "outline"])
def test_no_two_nodes_overlap_and_each_stands_below_its_parent_and_after_its_elder_sibling(style):
    for spec in map(random_spec, range(25)):
        boxes = lay_out(subtree(spec), lambda text: 7.0 * len(text), style).boxes
        assert [box.part.place for box in boxes] == list(range(len(spec)))
        assert min(box.x for box in boxes) == pytest.approx(0, abs=1e-6)
        for one, other in combinations(boxes, 2):
            beside = one.x + one.width <= other.x or other.x + other.width <= one.x
            assert beside or one.y + one.height <= other.y or other.y + other.height <= one.y
        for box in boxes:
            children = [boxes[child.place] for child in box.part.children]
            assert all(child.y > box.y + box.height for child in children)
            assert all(a.y < b.y if box.listed else a.x < b.x and a.y == b.y for a, b in pairwise(children))


def test_a_figure_has_the_fields_shapes():
    drawn = titled(tree("Calm", "--format", "svg"))
    forms = {"Is there aggression": "ellipse", "No question to answer": "polygon", "Wait for calm": "rect"}
    assert {name: drawn[name][1].tag.partition("}")[2] for name in forms} == forms
    assert drawn["Stay calm"].find("{*}text").text == "?"


def test_odd_names_stay_text_in_every_format(tmp_path):
    name = "<b>$x^$ & \\frac\x00 é"
    drawn = figure(subtree((NodeSpec("A\nroot", "selector", None), NodeSpec(name, "action", 0))), "RR", "outline")
    assert name.replace("\0", "\ufffd") + ": running" in titled(drawn.written_as("svg"))
    (path := tmp_path / "odd.pdf").write_bytes(drawn.written_as("pdf"))
    assert b"/Type3" not in path.read_bytes() and b"/FontFile2" in path.read_bytes()
    assert path.read_bytes() == drawn.written_as("pdf")


def test_a_png_is_fit_for_print_and_replaces_only_another(tmp_path):
    for node in ("Calm", "Explain"):
        tree(node, "-o", str(path := tmp_path / "figure.png"))
    with Image.open(path) as picture:
        assert picture.info["dpi"][0] == pytest.approx(300, abs=0.1) and picture.width > 1000
    path.write_text("My notes")
    with pytest.raises(InputError, match="would be overwritten"):
        tree("Calm", "-o", str(path))


def test_a_recording_gives_the_statuses_at_a_time(tmp_path):
    rig = Rig()
    rig.run(0.5)
    rig.run(0.5, person())
    recorded = "Act", "--depth", "2", "--recording", str(rig.record(tmp_path / "run.mcap"))
    assert "Wait [running]" in tree(*recorded, "--at", "0.3")
    assert "Receive: running" in titled(tree(*recorded, "--format", "svg"))
    assert "Receive" in titled(tree(*recorded, "--format", "svg", "--no-statuses"))
    for time in ("7", "nan"):
        with pytest.raises(InputError, match=r"from 0\.00 s to 0\.95 s"):
            tree(*recorded, "--at", time)
