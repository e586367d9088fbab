"""A row for each participant, trial and answer, and what each column means."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from deploy.lab.analysis.sources import Stretch, Study
from deploy.services.experiments.data import Answer, Participant
from deploy.services.experiments.measures import MEASURES, Row, measured
from deploy.services.experiments.plan import Question, Questionnaire
from perception.sources.mocap.skeleton_csv import COORDINATES


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    description: str
    unit: str = ""
    values: str = ""


_PARTICIPANT = Column("participant", "text", "The participant's id. Empty outside a trial.")
_TRIAL = Column("trial", "integer", "Which of the participant's trials, from 1.")
_CONDITION = Column("condition", "text", "The trial's condition.")
_KEYS = Column("source", "text", "The experiment, trial folder or recording."), _PARTICIPANT, _TRIAL, _CONDITION
_T = Column("t", "number", "Time since the trial began or, outside a trial, since the desk started.", "s")
_PERSON = Column("person", "integer", "The tracker's number for someone, while it has them in view.")
_AXES = {"x": "To the robot's right", "y": "Up from the floor", "z": "Behind the robot, so negative in front of it"}
_EVENTS = "start; end; decision; said; heard; gesture; motion; method; operator; alert"
STREAMS = {
    "events": [
        *_KEYS,
        _T,
        Column("time", "date and time", "In ISO 8601, by the desk's clock."),
        Column("event", "text", "What happened.", values=_EVENTS),
        Column("person", "integer", "Who spoke or gestured, or whom a line or a decision was for. Empty if unknown."),
        Column("detail", "text", "The decision, gesture, method of motion, operator's act or state of learning."),
        Column("text", "text", "The words. Only recordings hold them."),
        Column("in_step", "number", "For a motion, the robot's belief that the two are interacting.", values="0 to 1"),
        Column("free_energy", "number", "For a motion, that of the chosen candidate."),
    ],
    "people": [
        *_KEYS,
        _T,
        _PERSON,
        Column("distance_m", "number", "From the robot, along the floor.", "m"),
        Column("bearing_rad", "number", "From straight ahead; positive to the robot's left.", "rad"),
        Column("engagement", "text", "As the desk judged it.", values="passing by; approaching; engaged; leaving"),
    ],
    "skeletons": [
        *_KEYS,
        _T,
        _PERSON,
        *(Column(name, "number", f"{_AXES[name[-1]]}. Empty if not seen.", "m") for name in COORDINATES),
    ],
    "robot": [
        *_KEYS,
        _T,
        Column("joint", "text", "One of the robot's joints."),
        Column("angle_rad", "number", "Its angle, whenever the posture changes.", "rad"),
    ],
}
_TRIALS = [
    *_KEYS,
    Column("repetition", "integer", "How many trials of this condition the participant has had, with this one."),
    Column("began", "date and time", "In ISO 8601, by the desk's clock."),
    Column("finished", "boolean", "False if the desk or the recording stopped before the trial's end."),
    *(Column(name, "number" if unit else "integer", f"{words}.", unit) for name, (unit, words) in MEASURES.items()),
]
_STATUS = Column("status", "text", "How far the participant got.", values="complete; under way; ended early")
_PARTICIPANTS = [
    _PARTICIPANT,
    _STATUS,
    Column("order", "text", "The conditions of their trials, between semicolons."),
    Column("language", "text", "The code of that in which they last read the kiosk."),
    Column("consented", "date and time", "In ISO 8601."),
]
_ANSWERS = [
    _PARTICIPANT,
    Column("trial", "integer", "The trial that it was asked after. Empty at the beginning and the end."),
    _CONDITION,
    Column("questionnaire", "text", "Its name in the experiment's file."),
    Column("question", "text", "Its name in the experiment's file."),
    Column("value", "integer", "A rating as given, not reversed; a number; or the place of a choice, from 1."),
    Column("text", "text", "What was typed or chosen. With no value either, the question was skipped."),
    Column("answered", "date and time", "In ISO 8601."),
    Column("response_s", "number", "For how long the question had been on the screen.", "s"),
]


def columns_of(study: Study | None) -> dict[str, list[Column]]:
    """By table."""
    if not study:
        return {"trials": _TRIALS, **STREAMS}
    plan = study.plan
    own = [
        Column(one.name, "integer", f'Times that the robot decided to "{one.decision}".')
        if one.take == "count"
        else Column(one.name, "number", f'When the robot first decided to "{one.decision}". Empty if never.', "s")
        for one in plan.measure
    ]
    interruptions = Column("interruptions", "integer", "Earlier attempts at this trial, which are not exported.")
    each, once = (
        [column for form in plan.asked(*when) for column in _columns(form)]
        for when in (["after each trial"], ["before", "after"])
    )
    trials = [*_TRIALS, _STATUS, interruptions, *own, *each]
    return {"participants": [*_PARTICIPANTS, *once], "trials": trials, "answers": _ANSWERS, **STREAMS}


def _columns(form: Questionnaire) -> Iterator[Column]:
    for one in form.question:
        values = {
            "scale": f"1 ({one.low or form.low}) to {form.points_of(one)} ({one.high or form.high})",
            "choice": "; ".join(one.choices),
            "number": f"{one.least} to {one.most}",
        }
        kind = "integer" if one.kind in ("scale", "number") else "text"
        yield Column(form.column(one.name), kind, one.text, values=values.get(one.kind, ""))
    for name, items in form.scores.items():
        listed = ", ".join(one.name + " (reversed)" * one.reverse for one in items)
        description = f"The mean of {listed}. Empty unless more than half were answered."
        yield Column(form.column(name), "number", description, values=f"1 to {form.points_of(items[0])}")


def keys_of(stretch: Stretch) -> Row:
    return {column.name: getattr(stretch, column.name) for column in _KEYS}


def stream_rows(stretch: Stretch, table: str, *, words: bool) -> Iterator[Row]:
    keys = keys_of(stretch)
    for row in stretch.tables[table]:
        time = stretch.began + timedelta(seconds=row["t"]) if stretch.began and table == "events" else None
        yield row | keys | {"time": time} | ({} if words else {"text": None})


class TrialRows:
    def __init__(self, study: Study | None) -> None:
        self._study, self._counts = study, Counter[object]()
        self._participants = {one.id: one for one in study.participants} if study else {}

    def of(self, stretch: Stretch) -> Row:
        events = stretch.tables["events"]
        self._counts[key := (stretch.participant, stretch.condition)] += 1
        row = keys_of(stretch) | {"repetition": self._counts[key], "began": stretch.began}
        # Without its files, nothing is known of a trial but its answers.
        row |= measured(stretch.tables) if events else {}
        if not self._study:
            return row | {"finished": any(event["event"] == "end" for event in events)}
        plan, one = self._study.plan, self._participants[stretch.participant or ""]
        for measure in plan.measure if events else ():
            times = [x["t"] for x in events if x["event"] == "decision" and x["detail"] == measure.decision]
            row[measure.name] = len(times) if measure.take == "count" else min(times, default=None)
        row |= {"finished": True, "status": one.status, "interruptions": one.interrupted.count(stretch.trial)}
        return row | _answered(one, plan.asked("after each trial"), stretch.trial)


def participant_rows(study: Study) -> Iterator[Row]:
    for one in study.participants:
        row = {"participant": one.id, "status": one.status, "order": "; ".join(one.order), "language": one.language}
        yield row | {"consented": one.consented} | _answered(one, study.plan.asked("before", "after"), None)


def answer_rows(study: Study) -> Iterator[Row]:
    questions = {(form.name, one.name): one for form in study.plan.questionnaire for one in form.question}
    for one in study.participants:
        for answer in one.answers:
            shown = _shown(answer, questions[answer.questionnaire, answer.question])
            yield {
                "participant": one.id,
                "trial": answer.trial,
                "condition": answer.trial and one.order[answer.trial - 1],
                "questionnaire": answer.questionnaire,
                "question": answer.question,
                "value": answer.value if isinstance(answer.value, int) else None,
                "text": shown if isinstance(shown, str) else None,
                "answered": answer.at,
                "response_s": answer.seconds,
            }


def keyed(form: Questionnaire, question: Question, rating: int) -> int:
    """As it counts towards its score."""
    return form.points_of(question) + 1 - rating if question.reverse else rating


def _shown(answer: Answer, question: Question) -> int | str | None:
    return question.choices[answer.value - 1] if question.choices and isinstance(answer.value, int) else answer.value


def _answered(participant: Participant, forms: list[Questionnaire], trial: int | None) -> Row:
    row: Row = {}
    for form in forms:
        given = {x.question: x for x in participant.answers if (x.trial, x.questionnaire) == (trial, form.name)}
        row |= {form.column(one.name): _shown(given[one.name], one) for one in form.question if one.name in given}
        for name, items in form.scores.items():
            ratings = [keyed(form, one, rating) for one in items if (rating := row.get(form.column(one.name)))]
            row[form.column(name)] = round(fmean(ratings), 6) if 2 * len(ratings) > len(items) else None
    return row
