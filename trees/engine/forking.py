"""Running on from a recorded tick with one thing changed."""

from collections.abc import Iterable, Iterator

from knowledge.reasons.records import Change
from trees.engine.engine import Engine
from trees.engine.moment import Moment


def fork(engine: Engine, moments: Iterable[Moment], *changes: Change) -> Iterator[Moment]:
    """Go back to before the first of these moments, and give a spare engine the same times and inputs.

    To change a percept, pass moments with other inputs. Nothing is sent or stored.
    """
    engine.desk.changes = changes
    for count, moment in enumerate(moments):
        if count == 0:
            engine.restore(moment.before)
        yield engine.tick(moment.t, moment.now, moment.inputs)
