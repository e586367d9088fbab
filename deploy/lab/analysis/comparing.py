"""Which test an outcome gets. The design and the kind of outcome decide that, and never the values."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from statistics import fmean

import numpy as np

from deploy.lab.analysis import inference
from deploy.lab.analysis.inference import Test
from deploy.lab.analysis.rows import TrialRows, keyed, participant_rows
from deploy.lab.analysis.sources import Sources, Study
from deploy.services.experiments.measures import MEASURES, Row
from deploy.services.experiments.plan import Outcome, Plan, built_in_outcomes
from perception.errors import InputError

Values = dict[str, dict[str, float]]
"""By condition, each participant's mean over their trials."""


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    values: Values
    tests: list[Test]
    alpha: float = inference.NAN


@dataclass(frozen=True)
class Findings:
    title: str
    paired: bool
    results: list[Result]
    notes: list[str] = field(default_factory=list)
    """Who took part, and what was left out."""


def analysed(sources: Sources) -> Findings:
    rows = TrialRows(sources.study)
    trials = [rows.of(stretch) for stretch in sources.stretches() if stretch.participant]
    return _of_study(sources.study, trials) if sources.study else _of_trials(trials)


def _of_study(study: Study, trials: list[Row]) -> Findings:
    plan, tally, standings = study.plan, study.tally, Counter(one.status for one in study.participants)
    complete = {row["participant"]: row for row in participant_rows(study) if row["status"] == "complete"}
    if not complete:
        raise InputError(f"{study.data.path}: no participant is complete, so there is nothing to report yet.")
    trials = [row | complete[row["participant"]] for row in trials if row["participant"] in complete]
    paired, results = plan.design == "within", []
    for outcome in _outcomes(plan):
        values = _values(trials, outcome.column, list(plan.conditions))
        by_ranks = {"t": False, "ranks": True}.get(plan.analysis.test, outcome.is_ordinal)
        tests = compared(values, paired=paired, by_ranks=by_ranks)
        results.append(Result(outcome, values, tests, _alpha(plan, outcome, trials)))
    notes = [
        f"{len(complete)} of the {plan.participants} planned participants are complete, and are analysed. Left out: "
        f"{standings['under way']} under way, {standings['ended early']} who ended early, {tally.withdrawn} who "
        f"withdrew and {tally.declined} who declined.",
        *_about(plan, list(complete.values())),
    ]
    if repeated := sum(row["interruptions"] for row in trials):
        notes.append(f"Interrupted attempts at a trial, which was then run again: {repeated}.")
    return Findings(plan.title, paired, results, notes)


def _of_trials(trials: list[Row]) -> Findings:
    """With no file to say so, the design is within participants if most of them had several conditions."""
    if not (finished := [row for row in trials if row["finished"]]):
        raise InputError("there is no finished trial here; a report compares the conditions of trials.")
    had = defaultdict[str, list[str]](list)
    for row in finished:
        had[row["participant"]].append(row["condition"])
    several = sum(len(set(conditions)) > 1 for conditions in had.values())
    paired = 2 * several > len(had)
    kept = [row for row in finished if paired or row["condition"] == had[row["participant"]][0]]
    notes = [f"{len(kept)} trials of {len(had)} participants, of whom {several} had several conditions."]
    notes += ["Those count only in their first."] * (len(kept) < len(finished))
    notes += [f"Left out as unfinished: {len(trials) - len(finished)}."] * (len(finished) < len(trials))
    conditions, results = sorted({row["condition"] for row in kept}), []
    for outcome in built_in_outcomes().values():
        values = _values(kept, outcome.column, conditions)
        if any(value for own in values.values() for value in own.values()):
            results.append(Result(outcome, values, compared(values, paired=paired, by_ranks=outcome.is_ordinal)))
    return Findings("Trials", paired, results, notes)


def _outcomes(plan: Plan) -> list[Outcome]:
    """By default the scores, the questions that are in none, and its own measures; failing those, Usher's."""
    known = plan.outcomes()
    scored = {form.column(one.name) for form in plan.questionnaire for one in form.question if one.score}
    own = [name for name in known if name not in scored and name not in MEASURES]
    return [known[name] for name in dict.fromkeys(plan.analysis.outcomes or own or MEASURES)]


def _values(trials: Sequence[Row], column: str, conditions: Sequence[str]) -> Values:
    found = {name: defaultdict[str, list[float]](list) for name in conditions}
    for row in trials:
        if (value := row.get(column)) is not None:
            found[row["condition"]][row["participant"]].append(value)
    return {name: {who: round(fmean(all_), 12) for who, all_ in own.items()} for name, own in found.items()}


def compared(values: Values, *, paired: bool, by_ranks: bool) -> list[Test]:
    """Each pair and, before them, all together if there are more than two."""
    pairs = [_tested(values, pair, paired, by_ranks) for pair in combinations(values, 2)]
    if len(pairs) < 2:
        return pairs
    adjusted = inference.holm([test.p for test in pairs])
    overall = _tested(values, tuple(values), paired, by_ranks)
    return [overall, *(replace(test, p_holm=p) for test, p in zip(pairs, adjusted, strict=True))]


def _tested(values: Values, names: tuple[str, ...], paired: bool, by_ranks: bool) -> Test:
    shared = [who for who in values[names[0]] if all(who in values[name] for name in names)]
    groups = [np.array([values[name][who] for who in (shared if paired else values[name])], float) for name in names]
    if min(map(len, groups)) < 2:
        test = Test("", note="it takes two participants in each condition")
    elif len(names) == 2:
        by_rank, by_t = (
            (inference.signed_rank, inference.paired_t) if paired else (inference.rank_sum, inference.welch_t)
        )
        test = (by_rank if by_ranks else by_t)(*groups)
    elif paired:
        test = (inference.friedman if by_ranks else inference.repeated_anova)(np.column_stack(groups))
    else:
        test = (inference.kruskal if by_ranks else inference.welch_anova)(groups)
    sizes = str(len(shared)) if paired else " + ".join(str(len(one)) for one in groups)
    return replace(test, conditions=" vs ".join(names) if len(names) == 2 else "all conditions", n=sizes)


def _alpha(plan: Plan, outcome: Outcome, trials: Sequence[Row]) -> float:
    """Over every trial in which all of a score's items were answered."""
    for form in plan.questionnaire:
        for name, items in form.scores.items():
            if form.column(name) == outcome.column and items[1:]:
                answered = [row for row in trials if all(row.get(form.column(one.name)) for one in items)]
                table = [[keyed(form, one, row[form.column(one.name)]) for one in items] for row in answered]
                return inference.cronbach_alpha(np.array(table, float))
    return inference.NAN


def _about(plan: Plan, participants: Sequence[Row]) -> list[str]:
    """What they said of themselves."""
    lines = []
    for form in plan.asked("before", "after"):
        for question in form.question:
            given = [value for row in participants if (value := row.get(form.column(question.name))) is not None]
            if given and question.kind == "choice":
                lines.append(f"{question.text} {'; '.join(f'{one}: {given.count(one)}' for one in question.choices)}.")
            elif given and question.kind != "text":
                lines.append(f"{question.text} Mean {fmean(given):.1f}, from {min(given)} to {max(given)}.")
    return lines
