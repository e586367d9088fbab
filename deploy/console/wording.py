"""Figures and times as the pages show them."""

from datetime import datetime, timedelta

from knowledge.reasons.facts import Fact, Value


def value_text(value: Value, unit: str = "") -> str:
    if value is None or isinstance(value, bool):
        return {None: "not measured", True: "yes", False: "no"}[value]
    return f"{round(value, 3):g} {unit}".strip() if isinstance(value, float) else f"{value} {unit}".strip()


def fact_row(fact: Fact) -> dict[str, object]:
    return {
        "name": fact.name + ("" if fact.person is None else f" (person {fact.person})"),
        "value": value_text(fact.value, fact.unit),
        "needed": f"{fact.relation.removeprefix('is')} {value_text(fact.threshold, fact.unit)}".strip(),
        "holds": fact.holds,
    }


def time_of_day(began: datetime | None, t: float) -> str:
    """For a tree that is not Usher's, which has no date, the time since it began."""
    if began is None:
        return str(timedelta(seconds=int(t)))
    return f"{datetime.fromtimestamp(began.timestamp() + t, began.tzinfo):%H:%M:%S}"
