"""Running on from a recorded tick with one thing changed."""

from collections.abc import Iterable, Iterator, Sequence

from behaviours.config import Policy
from knowledge.explanations.case import ForkError
from knowledge.explanations.explainer import Explainer
from knowledge.reasons.records import Change, Outline, Trace
from trees.engine.engine import Builder, Engine
from trees.engine.moment import Moment
from trees.engine.spec import same_shape
from trees.root import usher


def fork(engine: Engine, moments: Iterable[Moment], *changes: Change) -> Iterator[Moment]:
    """Go back to before the first of these moments, and give a spare engine the same times and inputs.

    To change a percept, pass moments with other inputs. Nothing is sent or stored.
    """
    engine.desk.changes = changes
    for count, moment in enumerate(moments):
        if count == 0:
            engine.restore(moment.before)
        yield engine.tick(moment.t, moment.now, moment.inputs, moment)


def explainer_for(
    policy: Policy, moments: Iterable[Moment] = (), build: Builder = usher, recorded: Outline | None = None
) -> Explainer:
    """An explainer of these moments and of any that it is told of, which tries its what-ifs on a spare engine.

    Moments from a recording are read by its `recorded` outline, and forked only where today's tree decides as it did.
    """
    spare = Engine(policy, build)

    def what_if(trace: Trace, changes: Sequence[Change]) -> Trace:
        assert isinstance(trace, Moment)
        if recorded and not (same_shape(recorded, spare.outline) and repeats(spare, trace)):
            raise ForkError
        return next(fork(spare, [trace], *changes))

    return Explainer(recorded or spare.outline, what_if, moments, gestures=policy.ontology)


def repeats(engine: Engine, moment: Moment) -> bool:
    """Whether an engine of the same shape, with nothing changed, takes the decisions of that moment."""
    return decided(next(fork(engine, [moment]))) == decided(moment)


def decided(trace: Trace) -> list[tuple[str, int | None]]:
    return [(decision.action, decision.person) for decision in trace.decisions]
