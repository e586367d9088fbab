"""An experiment's file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from behaviours.languages.texts import TRANSLATABLE
from deploy.services.experiments.measures import MEASURES
from deploy.services.kiosk.entries import plain
from deploy.site.toml import Place, choices, read_toml, refusal, take_format, validate
from perception.settings import Section

TAKEN = (
    *("source", "participant", "trial", "condition", "repetition", "began", "finished", "interruptions"),
    *("status", "order", "language", "consented", *MEASURES),
)
"""The columns that every export has."""
MOST_ORDERED = 6
"""Conditions, for "all orders", which then needs 720 participants."""


def _name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise ValueError("it names a column, so give up to 40 plain letters, digits and _, beginning with a letter")
    return name


def _label(label: str) -> str:
    if not (label[:1].isalnum() and label == plain(label) and len(label) <= 40):
        raise ValueError("give up to 40 characters on one line, beginning with a letter or a digit")
    return label


def _words(text: str) -> str:
    if not text.strip():
        raise ValueError("it needs some words")
    return text.strip()


Name = Annotated[str, AfterValidator(_name)]
Text = Annotated[str, AfterValidator(_words), *TRANSLATABLE]
Label = Annotated[str, Field(max_length=60), AfterValidator(_words), *TRANSLATABLE]
Points = Annotated[int, Field(ge=2, le=11)]


class Consent(Section):
    title: Text
    text: Text
    statements: tuple[Text, ...] = ()
    """Each has to be agreed to on its own."""


class TrialSettings(Section):
    instructions: Text | None = None
    ends: Literal["by hand", "by button", "on leaving"] = "by hand"
    seconds: float | None = Field(default=None, gt=0)
    freeze: bool = False
    reset: bool = False
    record: bool = False


class Condition(Section):
    name: Annotated[str, AfterValidator(_label)]
    settings: dict[str, Any] = Field(default_factory=dict)
    instructions: Text | None = None


class Question(Section):
    name: Name
    text: Text
    kind: Literal["scale", "choice", "number", "text"] = "scale"
    points: Points | None = None
    low: Label | None = None
    high: Label | None = None
    reverse: bool = False
    score: Name | None = None
    choices: tuple[Label, ...] = Field(default=(), max_length=8)
    least: int = Field(default=0, ge=0)
    most: int = Field(default=999, le=10**9)
    optional: bool = False

    @model_validator(mode="before")
    @classmethod
    def _is_a_choice_if_it_has_choices(cls, given: Any) -> Any:
        return {"kind": "choice", **given} if isinstance(given, dict) and "choices" in given else given


_ONLY_FOR = {
    "scale": ("points", "low", "high", "reverse", "score"),
    "choice": ("choices",),
    "number": ("least", "most"),
}


class Questionnaire(Section):
    name: Name
    when: Literal["before", "after each trial", "after"] = "after each trial"
    instructions: Text | None = None
    points: Points = 7
    low: Label | None = None
    high: Label | None = None
    question: tuple[Question, ...] = Field(min_length=1)

    def points_of(self, question: Question) -> int:
        return question.points or self.points

    def column(self, name: str) -> str:
        return f"{self.name}_{name}"

    @property
    def scores(self) -> dict[str, list[Question]]:
        names = dict.fromkeys(one.score for one in self.question if one.score)
        return {name: [one for one in self.question if one.score == name] for name in names}


class Measure(Section):
    name: Name
    decision: str
    take: Literal["count", "first"] = "count"


class Analysis(Section):
    outcomes: tuple[str, ...] = ()
    test: Literal["by outcome", "t", "ranks"] = "by outcome"


@dataclass(frozen=True)
class Outcome:
    """A column that can be compared between conditions."""

    column: str
    title: str
    points: int | None = None
    """Of its scale."""
    is_ordinal: bool = False


class Plan(Section):
    title: Annotated[str, AfterValidator(_words)]
    design: Literal["within", "between"]
    order: Literal["latin square", "all orders", "random", "fixed"] = "latin square"
    repeats: int = Field(default=1, ge=1, le=50)
    participants: int = Field(ge=1, le=10_000)
    seed: int = 0
    debrief: Text | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    consent: Consent
    trial: TrialSettings = TrialSettings()
    condition: tuple[Condition, ...] = Field(min_length=1, max_length=12)
    questionnaire: tuple[Questionnaire, ...] = ()
    measure: tuple[Measure, ...] = ()
    analysis: Analysis = Analysis()

    @property
    def conditions(self) -> dict[str, Condition]:
        return {one.name: one for one in self.condition}

    def asked(self, *when: str) -> list[Questionnaire]:
        return [one for one in self.questionnaire if one.when in when]

    def outcomes(self) -> dict[str, Outcome]:
        """What was asked at the end belongs to one condition only where each participant had only one."""
        found = []
        for form in self.asked("after each trial", *["after"] * (self.design == "between")):
            for name, items in form.scores.items():
                found.append(Outcome(form.column(name), name, form.points_of(items[0]), not items[1:]))
            for one in form.question:
                if one.kind in ("scale", "number"):
                    points = form.points_of(one) if one.kind == "scale" else None
                    found.append(Outcome(form.column(one.name), str(one.text), points, bool(points)))
        found += [Outcome(one.name, one.name, is_ordinal=one.take == "count") for one in self.measure]
        return {one.column: one for one in found} | built_in_outcomes()

    def differences_from(self, earlier: Self) -> list[str]:
        """Those that would make its data unlike the data gathered so far. Wording and the analysis may change."""
        ours, theirs = _design(self), _design(earlier)
        changed = [name for name in ours if ours[name] != theirs[name]]
        # Answers are stored by their place, so words may be mended there but may not change places.
        pairs = zip(_answers(self), _answers(earlier), strict=False)
        has_moved = any(word != was and word in old for new, old in pairs for word, was in zip(new, old, strict=False))
        return changed or ["questionnaire"] * has_moved


def built_in_outcomes() -> dict[str, Outcome]:
    return {name: Outcome(name, words, is_ordinal=not unit) for name, (unit, words) in MEASURES.items()}


def _answers(plan: Plan) -> list[tuple[str | None, ...]]:
    questions = ((form, one) for form in plan.questionnaire for one in form.question)
    return [one.choices or (one.low or form.low, one.high or form.high) for form, one in questions]


def _design(plan: Plan) -> dict[str, object]:
    def items(form: Questionnaire) -> list[object]:
        return [(one.name, one.kind, form.points_of(one), len(one.choices)) for one in form.question]

    return {
        **{name: getattr(plan, name) for name in ("design", "order", "repeats", "seed", "settings")},
        "trial": plan.trial.model_dump(exclude={"instructions"}),
        "condition": [(one.name, one.settings) for one in plan.condition],
        "questionnaire": [(form.name, form.when, bool(form.instructions), items(form)) for form in plan.questionnaire],
    }


def read_plan(path: Path) -> Plan:
    tables = read_toml(path)
    take_format(tables, path)
    plan = validate(Plan, tables, path)
    for place, problem in _problems(plan):
        raise refusal(path, place, problem)
    return plan


def _problems(plan: Plan) -> Iterator[tuple[Place, str]]:
    for number, one in enumerate(plan.condition):
        if one.name in [other.name for other in plan.condition[:number]]:
            yield ("condition", number, "name"), f'is "{one.name}" again; give each condition its own'
    if plan.design == "between" and "order" in plan.model_fields_set:
        yield ("order",), 'has no effect when design is "between", where each participant has one condition'
    if plan.order == "all orders" and len(plan.condition) > MOST_ORDERED:
        yield ("order",), f'takes at most {MOST_ORDERED} conditions as "all orders"; choose "latin square"'
    columns: list[tuple[Place, str]] = [(("measure", n, "name"), one.name) for n, one in enumerate(plan.measure)]
    for number, form in enumerate(plan.questionnaire):
        if form.name in [other.name for other in plan.questionnaire[:number]]:
            yield ("questionnaire", number, "name"), f'is "{form.name}" again; give each questionnaire its own'
        for index, question in enumerate(form.question):
            at = "questionnaire", number, "question", index
            yield from (((*at, key), problem) for key, problem in _faults_of(question, form))
            columns.append(((*at, "name"), form.column(question.name)))
            if question.score and form.scores[question.score][0] is question:
                columns.append(((*at, "score"), form.column(question.score)))
    for index, (place, column) in enumerate(columns):
        if column in (*TAKEN, *(other for _, other in columns[:index])):
            yield place, f'makes a second column called "{column}"; choose another name'
    for index, name in enumerate(plan.analysis.outcomes):
        if name not in plan.outcomes():
            yield ("analysis", "outcomes", index), f'is "{name}"; {choices(name, list(plan.outcomes()))}'


def _faults_of(question: Question, form: Questionnaire) -> Iterator[tuple[str, str]]:
    for kind, keys in _ONLY_FOR.items():
        for key in keys:
            if key in question.model_fields_set and question.kind != kind:
                yield key, f'is only for a question whose kind is "{kind}"'
    labels = [plain(one) for one in question.choices]
    if question.kind == "choice" and not len(set(labels)) == len(labels) >= 2:
        yield "choices", "must list two or more answers, each once"
    if question.kind == "scale" and not ((question.low or form.low) and (question.high or form.high)):
        yield "text", "is for a scale, which needs the words at its ends; give low and high, or another kind"
    if question.least >= question.most:
        yield "least", "must be less than most"
    if question.score and form.points_of(question) != form.points_of(form.scores[question.score][0]):
        yield "score", "joins scales with different numbers of points"
