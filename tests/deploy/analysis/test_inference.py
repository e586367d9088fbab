"""Against the values that R gives for its own sample data, and against SciPy's permutation test."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from deploy.lab.analysis import inference
from deploy.lab.analysis.comparing import compared

# Student (1908): hours of sleep gained by ten patients under two drugs.
SLEEP = np.array(
    [[0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0], [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]]
)
# Hollander and Wolfe (1973): depression at two visits, and the permeability of two kinds of membrane.
DEPRESSION = np.array(
    [[1.83, 0.5, 1.62, 2.48, 1.68, 1.88, 1.55, 3.06, 1.3], [0.878, 0.647, 0.598, 2.05, 1.06, 1.29, 1.06, 3.14, 1.29]]
)
MEMBRANES = (
    np.array([0.8, 0.83, 1.89, 1.04, 1.45, 1.38, 1.91, 1.64, 0.73, 1.46]),
    np.array([1.15, 0.88, 0.9, 0.74, 1.21]),
)
# Dobson (1983): the weights of plants under three treatments.
PLANTS = np.array([
    [4.17, 5.58, 5.18, 6.11, 4.50, 4.61, 5.17, 4.53, 5.33, 5.14],
    [4.81, 4.17, 4.41, 3.59, 5.87, 3.83, 6.03, 4.89, 4.32, 4.69],
    [6.31, 5.12, 5.54, 5.50, 5.37, 5.29, 4.92, 6.15, 5.80, 5.26],
])  # fmt: skip


def test_the_paired_t_test_of_students_patients():
    test = inference.paired_t(*SLEEP)
    assert (test.statistic, *test.df, test.p) == approx((-4.0621, 9, 0.002833), rel=1e-3)
    assert (test.estimate, test.estimate_low, test.estimate_high) == approx((-1.58, -2.4598858, -0.7001142))
    assert (test.effect, test.effect_low, test.effect_high) == approx((-1.28, -2.12, -0.41), abs=0.006)


def test_welchs_t_test_of_students_patients_as_two_groups():
    test = inference.welch_t(*SLEEP)
    assert (test.statistic, *test.df, test.p) == approx((-1.8608, 17.776, 0.07939), rel=1e-4)
    assert (test.estimate_low, test.estimate_high) == approx((-3.3654832, 0.2054832))
    assert (test.effect, test.effect_low, test.effect_high) == approx((-0.80, -1.74, 0.10), abs=0.006)


def test_the_rank_tests_of_hollander_and_wolfe():
    paired, unpaired = inference.signed_rank(*DEPRESSION), inference.rank_sum(*MEMBRANES)
    assert (paired.statistic, paired.p, paired.effect) == approx((40, 0.0390625, 35 / 45))
    assert (paired.estimate, paired.estimate_low, paired.estimate_high) == approx((0.46, 0.01, 0.786))
    assert (unpaired.statistic, unpaired.p, unpaired.effect) == approx((35, 0.2544, 0.4), rel=1e-3)
    assert (unpaired.estimate, unpaired.estimate_low, unpaired.estimate_high) == approx((0.305, -0.15, 0.76))


def test_the_tests_of_dobsons_three_groups():
    welch, ranks = inference.welch_anova(list(PLANTS)), inference.kruskal(list(PLANTS))
    assert (welch.statistic, *welch.df, welch.p, welch.effect) == approx((5.181, 2, 17.128, 0.01739, 0.2641), rel=1e-3)
    assert (ranks.statistic, ranks.p) == approx((7.9882, 0.01842), rel=1e-3)


def test_repeated_measures_of_two_conditions_are_the_paired_t_test_and_of_three_follow_their_contrasts():
    two, three = inference.repeated_anova(SLEEP.T), inference.repeated_anova(PLANTS.T)
    assert (two.statistic, *two.df, two.p) == approx((4.0621**2, 1, 9, 0.002833), rel=1e-3)
    contrasts = np.array([[1, -1, 0], [1, 1, -2]]) / np.sqrt([[2], [6]]) @ PLANTS
    roots = np.linalg.eigvalsh(np.cov(contrasts))
    assert three.statistic == approx(10 * (contrasts.mean(axis=1) ** 2).sum() / roots.sum())
    assert three.df[0] == approx(roots.sum() ** 2 / (roots**2).sum())


def test_everyone_ranking_alike_gives_friedmans_greatest_value():
    test = inference.friedman(np.array([[1, 2, 7], [2, 3, 4], [1, 5, 6], [3, 4, 5]], float))
    assert (test.statistic, test.p, test.effect) == approx((8, math.exp(-4), 1))


@pytest.mark.parametrize("seed", range(3))
def test_tied_ratings_get_the_p_of_every_permutation(seed):
    a, b = np.random.default_rng(seed).integers(1, 6, (2, 6)) + np.array([[1.0], [0.0]])
    every = stats.PermutationMethod(n_resamples=np.inf)
    assert inference.signed_rank(a, b).p == approx(stats.wilcoxon(a, b, method=every).pvalue)
    assert inference.rank_sum(a, b[:4]).p == approx(stats.mannwhitneyu(a, b[:4], method=every).pvalue)


def test_holm_and_cronbach():
    assert inference.holm([0.04, 0.01, math.nan, 0.03]) == approx([0.09, 0.04, math.nan, 0.09], nan_ok=True)
    assert inference.cronbach_alpha(np.array([[1, 2], [2, 1], [3, 4], [4, 3]], float)) == approx(0.75)


@pytest.mark.parametrize("by_ranks", [False, True])
@pytest.mark.parametrize("paired", [False, True])
def test_odd_data_is_tested_or_says_why_not(paired, by_ranks):
    def tests(*groups):
        values = {f"c{n}": {f"P{who}": value for who, value in enumerate(one)} for n, one in enumerate(groups)}
        return compared(values, paired=paired, by_ranks=by_ranks)

    for groups in ([[4, 4], [4, 4], [4, 4]], [[1], [2, 3]], [[], [1, 2]]):
        assert all("not tested, since" in str(test) and test.row()["p"] is None for test in tests(*groups))
    for groups in ([[1, 1.001, 1.003], [900, 900.004, 900.001]], [range(60), [1.5 * one for one in range(60)]]):
        (test,) = tests(*groups)
        assert test.estimate < 0 < test.p <= 0.25
        assert not test.effect_low > test.effect and not test.effect > test.effect_high
    assert tests([1, 2, 3]) == []
