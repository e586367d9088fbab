"""A measurement beside what it was compared with."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

Value = bool | int | float | str | None
Relation = Literal["at least", "at most", "is", "is not"]

_TESTS: dict[Relation, Callable[[Any, Any], bool]] = {
    "at least": operator.ge,
    "at most": operator.le,
    "is": operator.eq,
    "is not": operator.ne,
}


# Never altered, but not frozen: that takes four times as long to make, and a tick makes a hundred.
@dataclass(slots=True, unsafe_hash=True)
class Fact:
    """For example `Fact("distance", 1.2, "at most", 2.0, "m", person=1)`.

    `name` is plain words, since it is spoken as it stands unless the ontology words it better.
    """

    name: str
    value: Value
    """None where it could not be measured; such a fact never holds."""
    relation: Relation = "is"
    threshold: Value = True
    unit: str = ""
    person: int | None = None

    @property
    def holds(self) -> bool:
        return self.value is not None and _TESTS[self.relation](self.value, self.threshold)
