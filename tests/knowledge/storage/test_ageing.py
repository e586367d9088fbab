from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.storage.ageing import History

HOUR, DAY, START = 3600.0, 86_400.0, 1.8e9
hours = st.integers(1, 400).map(lambda count: count * HOUR)
runs = st.lists(st.tuples(hours, hours), min_size=1, max_size=25)


def overstatement(runs, errors):
    """Each run is its time off and its time on, and leaves a record. The most by which any age is ever too high."""
    history, now, records, worst = History.reaching(START), START, [], 0.0
    for (off_s, on_s), error in zip(runs, errors, strict=False):
        history, now = History(history.stretches), now + off_s
        history.advance(0.0, now + error)
        records.append((now, now + error))
        now += on_s
        history.advance(on_s, now + error)
        ages = history.ages(date for _, date in records)
        worst = max(worst, *(age - (now - made) for age, (made, _) in zip(ages, records, strict=True)))
    return worst


@settings(max_examples=200)
@given(runs, st.integers(0, 25), st.integers(1, 25), st.one_of(hours, st.floats(DAY, 1e9)), st.sampled_from([1, -1]))
def test_no_single_wrong_date_makes_a_record_older_than_it_is(runs, right, wrong, error, sign):
    assert overstatement(runs, [0.0] * right + [sign * error] * wrong + [0.0] * 25) < 1


@given(runs, st.lists(st.integers(-20, 20).map(lambda years: years * 365 * DAY), min_size=25))
def test_nor_does_any_number_of_wrong_years(runs, errors):
    assert overstatement(runs, errors) < 1


def test_a_desk_that_runs_in_office_hours_is_late_by_one_weekend():
    history = History.reaching(START)
    for day in (day for day in range(33) if day % 7 < 5):
        history = History(history.stretches)
        for t in (0.0, 9 * HOUR):
            history.advance(t, START + day * DAY + t)
        history.trim(60 * DAY)
    assert history.ages([START]) == [32 * DAY + 9 * HOUR - (3 * DAY - 9 * HOUR)]


def test_a_record_from_the_future_ages_from_when_it_is_first_seen():
    history = History.reaching(START)
    history.advance(0.0, START)
    history.advance(40 * DAY, START + 40 * DAY)
    history.admit([2 * START])
    history.advance(42 * DAY, START + 42 * DAY)
    assert history.ages([2 * START, START]) == [2 * DAY, 42 * DAY]


def test_trimming_bounds_the_history_and_leaves_old_records_old():
    history = History.reaching(START)
    for day in range(400):
        history = History(history.stretches)
        for t in (0.0, 9 * HOUR):
            history.advance(t, START + day * DAY + t)
        history.trim(60 * DAY)
    assert len(history.stretches) < 70
    assert [round(age / DAY) for age in history.ages([START, START + 389 * DAY])] == [399, 10]
