import linecache
from collections import Counter

from behaviours.leaves.condition import Comparison
from knowledge.reasons.obstacles import Shape
from tests.rig import Rig
from trees.engine.spec import place_of

TWO_JOBS = {"Do or tell"}
"""Help and Arrange each move a thing of their own, one above Receive and one below it."""


def test_no_subtree_appears_twice():
    spec = Rig().engine.spec
    shape = Shape(spec)
    exempt = {node for top, one in enumerate(spec) if one.name in TWO_JOBS for node in shape.under(top)}
    subtrees = Counter(
        tuple(spec[node].name for node in shape.under(top)[1:])
        for top in range(len(spec))
        if len(shape.under(top)) > 3 and top not in exempt
    )
    assert [names for names, count in subtrees.items() if count > 1] == []


def test_a_comparison_is_described_by_its_own_function_and_points_to_it():
    engine = Rig().engine
    comparisons = [node for node in engine.nodes if isinstance(node, Comparison)]
    assert len(comparisons) > 80
    for node in comparisons:
        described, (file, line) = engine.spec[node.index], place_of(node).rsplit(":", 1)
        module, function = described.source.split(":")
        assert file.endswith(module.replace(".", "/") + ".py")
        assert f"def {function}(" in linecache.getline(file, int(line)) + linecache.getline(file, int(line) + 1)
        assert described.description and described.description[:20] in node.source.__doc__
