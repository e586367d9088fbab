"""Tests of a difference between conditions, with effect sizes. Tests are two-sided, and intervals are of 95%."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy import optimize, stats

from perception.arrays import Floats

NAN = math.nan
TAIL = 0.025
MOST_EXACT = 100
"""Participants in two groups. With more, the rank-sum test goes by the normal curve."""


@dataclass(frozen=True)
class Test:
    """NaN stands for what these data cannot give."""

    name: str
    conditions: str = ""
    n: str = ""
    symbol: str = ""
    statistic: float = NAN
    df: tuple[float, ...] = ()
    p: float = NAN
    p_holm: float = NAN
    estimate_name: str = ""
    estimate: float = NAN
    estimate_low: float = NAN
    estimate_high: float = NAN
    effect_name: str = ""
    effect: float = NAN
    effect_low: float = NAN
    effect_high: float = NAN
    note: str = ""

    def row(self) -> dict[str, Any]:
        fields = {name: None if value != value else value for name, value in asdict(self).items()}
        df = dict(zip(("df", "df_2"), (*self.df, None, None), strict=False))
        return {"test": fields.pop("name"), **fields, **df}

    @property
    def stated(self) -> str:
        df = f"({', '.join(f'{round(one, 2):g}' for one in self.df)})" if self.df else ""
        return "" if math.isnan(self.statistic) else f"{self.symbol}{df} = {round(self.statistic, 2):g}"

    def __str__(self) -> str:
        if math.isnan(self.p):
            return f"{self.conditions}: not tested, since {self.note}."
        holm = "" if math.isnan(self.p_holm) else f" (Holm {p_text(self.p_holm)})"
        effect = f"{self.effect_name} {with_interval(self.effect, self.effect_low, self.effect_high)}"
        return f"{self.conditions}: {self.name}, {self.stated}, p {p_text(self.p, '= ')}{holm}, {effect}."


def p_text(p: float, equals: str = "") -> str:
    return "" if math.isnan(p) else "< 0.001" if p < 0.001 else f"{equals}{p:.3f}"


def with_interval(value: float, low: float, high: float) -> str:
    def text(number: float) -> str:
        return f"{number + 0.0:.2f}" if abs(number) >= 0.1 or number == 0 else f"{number:.2g}"

    return "" if math.isnan(value) else text(value) + ("" if math.isnan(low) else f" [{text(low)}, {text(high)}]")


def mean_interval(values: Floats) -> tuple[float, float, float]:
    if len(values) < 2:
        return float(values[0]) if len(values) else NAN, NAN, NAN
    mean, half = float(values.mean()), float(stats.t.isf(TAIL, len(values) - 1) * stats.sem(values))
    return mean, mean - half, mean + half


def paired_t(a: Floats, b: Floats) -> Test:
    name, differences = "paired t test", _differences(a, b)
    if not np.ptp(differences):
        return Test(name, note="every participant differs by the same amount")
    result, root = stats.ttest_1samp(differences, 0), math.sqrt(len(a))
    effect = (one / root for one in (result.statistic, *_noncentralities(result.statistic, result.df)))
    return _test(name, "t", result, (result.df,), ("mean difference", *mean_interval(differences)), ("dz", *effect))


def welch_t(a: Floats, b: Floats) -> Test:
    """The effect is Hedges's g: Cohen's d on the pooled deviation, less its bias. Its interval is d's exact one."""
    name, df = "Welch's t test", len(a) + len(b) - 2
    if not np.ptp(a) and not np.ptp(b):
        return Test(name, note="nothing varies within either condition")
    summaries = [x for one in (a, b) for x in (one.mean(), one.std(ddof=1), len(one))]
    result, pooled = (stats.ttest_ind_from_stats(*summaries, equal_var=equal) for equal in (False, True))
    errors = np.array([one.var(ddof=1) / len(one) for one in (a, b)])
    welch_df = errors.sum() ** 2 / (errors**2 / [len(a) - 1, len(b) - 1]).sum()
    difference, half = a.mean() - b.mean(), stats.t.isf(TAIL, welch_df) * math.sqrt(errors.sum())
    unbiased = math.exp(math.lgamma(df / 2) - math.lgamma((df - 1) / 2)) / math.sqrt(df / 2)
    scale = math.sqrt(1 / len(a) + 1 / len(b))
    effect = (one * scale for one in (unbiased * pooled.statistic, *_noncentralities(pooled.statistic, df)))
    estimate = "mean difference", difference, difference - half, difference + half
    return _test(name, "t", result, (welch_df,), estimate, ("g", *effect))


def signed_rank(a: Floats, b: Floats) -> Test:
    """Differences of zero are dropped from the test and the effect, and kept in the estimate."""
    name, differences = "Wilcoxon signed-rank test", _differences(a, b)
    if not (n := len(unequal := differences[differences != 0])):
        return Test(name, note="every participant has the same value in both")
    doubled = np.rint(2 * stats.rankdata(abs(unequal))).astype(int)
    above, total = int(doubled[unequal > 0].sum()), int(doubled.sum())
    # Over every choice of signs, which is exact with ties too.
    p = min(1.0, 2 * _sums_of_subsets(doubled)[: min(above, total - above) + 1].sum())
    walsh = (differences[:, None] + differences)[np.triu_indices(len(a))] / 2
    estimate = _hodges_lehmann(walsh, _sums_of_subsets(range(1, len(a) + 1)))
    effect = _correlation(2 * above / total - 1, math.sqrt(2 * (2 * n + 1) / (3 * n * (n + 1))))
    return _test(name, "V", (above / 2, p), (), estimate, effect)


def rank_sum(a: Floats, b: Floats) -> Test:
    name, m, n = "Mann-Whitney U test", len(a), len(b)
    if not np.ptp(both := np.concatenate([a, b])):
        return Test(name, note="every participant has the same value")
    u = stats.mannwhitneyu(a, b).statistic
    if m + n <= MOST_EXACT:
        doubled = np.rint(2 * stats.rankdata(both)).astype(int)
        chances, observed = _sums_of_draws(doubled, m), doubled[:m].sum()
        p = min(1.0, 2 * chances[: observed + 1].sum(), 2 * chances[observed:].sum())
        untied = _sums_of_draws(range(1, m + n + 1), m)[m * (m + 1) // 2 :]
    else:
        p = stats.mannwhitneyu(a, b).pvalue
        spread = math.sqrt(m * n * (m + n + 1) / 12)
        untied = np.diff(stats.norm.cdf(np.arange(m * n + 1) + 0.5, m * n / 2, spread), prepend=0)
    effect = _correlation(2 * u / (m * n) - 1, math.sqrt((m + n + 1) / (3 * m * n)))
    return _test(name, "U", (u, p), (), _hodges_lehmann(np.subtract.outer(a, b).ravel(), untied), effect)


def friedman(table: Floats) -> Test:
    """A row for each participant, and a column for each condition."""
    name, (n, k) = "Friedman test", table.shape
    if not np.ptp(table, axis=1).any():
        return Test(name, note="every participant has the same value in all")
    result = stats.friedmanchisquare(*table.T)
    return _test(name, "χ²", result, (k - 1,), None, ("Kendall's W", result.statistic / (n * (k - 1)), NAN, NAN))


def kruskal(groups: Sequence[Floats]) -> Test:
    name, everyone = "Kruskal-Wallis test", np.concatenate(groups)
    if not np.ptp(everyone):
        return Test(name, note="every participant has the same value")
    result = stats.kruskal(*groups)
    return _test(name, "H", result, (len(groups) - 1,), None, ("ε²", result.statistic / (len(everyone) - 1), NAN, NAN))


def repeated_anova(table: Floats) -> Test:
    """With the degrees of freedom of Greenhouse and Geisser, so that it does not assume sphericity."""
    name, n = "repeated-measures ANOVA (Greenhouse-Geisser)", len(table)
    centred = table - table.mean(axis=1, keepdims=True)
    residuals = (centred - centred.mean(axis=0)).round(9)
    if not residuals.any():
        return Test(name, note="every participant differs by the same amounts")
    between, scatter = n * (centred.mean(axis=0) ** 2).sum(), residuals.T @ residuals
    f, df = between * (n - 1) / np.trace(scatter), np.trace(scatter) ** 2 / (scatter**2).sum()
    effect = "partial η²", between / (between + np.trace(scatter)), NAN, NAN
    return _test(name, "F", (f, stats.f.sf(f, df, df * (n - 1))), (df, df * (n - 1)), None, effect)


def welch_anova(groups: Sequence[Floats]) -> Test:
    name, k, everyone = "Welch's ANOVA", len(groups), np.concatenate(groups)
    if not all(np.ptp(one) for one in groups):
        return Test(name, note="nothing varies within one of the conditions")
    sizes, means = np.array([len(one) for one in groups]), np.array([one.mean() for one in groups])
    weights = sizes / [one.var(ddof=1) for one in groups]
    unevenness = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k * k - 1)
    f = (weights * (means - np.average(means, weights=weights)) ** 2).sum() / (k - 1) / (1 + 2 * (k - 2) * unevenness)
    df = k - 1, 1 / (3 * unevenness)
    explained = (sizes * (means - everyone.mean()) ** 2).sum() / (len(everyone) * everyone.var())
    return _test(name, "F", (f, stats.f.sf(f, *df)), df, None, ("η²", explained, NAN, NAN))


def holm(ps: Sequence[float]) -> list[float]:
    """Each adjusted for all of them. One that could not be tested still counts."""
    order = np.argsort(ps)
    adjusted = np.empty(len(ps))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(np.array(ps)[order] * np.arange(len(ps), 0, -1)))
    return [float(one) for one in adjusted]


def cronbach_alpha(table: Floats) -> float:
    """A row for each respondent, and a column for each item."""
    if len(table) < 2 or not np.ptp(totals := table.sum(axis=1).round(9)):
        return NAN
    return float(table.shape[1] / (table.shape[1] - 1) * (1 - table.var(axis=0).sum() / totals.var()))


_Interval = tuple[Any, ...]


def _test(
    name: str, symbol: str, result: Any, df: Sequence[float], estimate: _Interval | None, effect: _Interval
) -> Test:
    fields: dict[str, Any] = {"statistic": float(result[0]), "p": float(result[1]), "df": tuple(map(float, df))}
    for kind, (title, *numbers) in {"estimate": estimate or ("", NAN, NAN, NAN), "effect": effect}.items():
        fields |= {
            f"{kind}_name": title,
            **dict(zip((kind, f"{kind}_low", f"{kind}_high"), map(float, numbers), strict=True)),
        }
    return Test(name, symbol=symbol, **fields)


def _differences(a: Floats, b: Floats) -> Floats:
    """Rounded, so that means of ratings which differ by the same amount count as tied."""
    return (a - b).round(9)


def _noncentralities(t: float, df: float) -> tuple[float, float]:
    """Those under which this t lies at the edge of either tail."""
    if abs(t) > 100:
        # The distribution's series is slow out here, where only the deviation's uncertainty counts.
        low, high = sorted(t * np.sqrt(stats.chi2.ppf([TAIL, 1 - TAIL], df) / df))
        return low, high
    reach = 10 + 10 * abs(t)

    def beyond(centre: float, share: float) -> float:
        # Far out, where the distribution's series fails, it is 0 or 1.
        return float(np.nan_to_num(stats.nct.cdf(t, df, centre), nan=float(centre < t))) - share

    low, high = (optimize.brentq(beyond, t - reach, t + reach, (share,)) for share in (1 - TAIL, TAIL))
    return low, high


def _sums_of_subsets(ranks: Any) -> Floats:
    """The chance of each sum, when each rank counts or not on the toss of a coin."""
    chances = np.ones(1)
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return chances


def _sums_of_draws(ranks: Any, drawn: int) -> Floats:
    """The chance of each sum of so many of the ranks."""
    ways = np.zeros((drawn + 1, sum(ranks) + 1))
    ways[0, 0] = 1
    for rank in ranks:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    chances: Floats = ways[drawn] / ways[drawn].sum()
    return chances


def _hodges_lehmann(shifts: Floats, chances: Floats) -> _Interval:
    """`chances` is the statistic's distribution without ties. Too few participants give no interval of 95%."""
    shifts, outside = np.sort(shifts), int(np.searchsorted(np.cumsum(chances), TAIL + 1e-12))
    low, high = (shifts[outside - 1], shifts[-outside]) if outside else (NAN, NAN)
    return "Hodges-Lehmann shift", np.median(shifts), low, high


def _correlation(r: float, error: float) -> _Interval:
    """The interval is normal on Fisher's scale, which gives none at 1 or -1."""
    half = stats.norm.isf(TAIL) * error
    low, high = (math.tanh(math.atanh(r) + side * half) if abs(r) < 1 else NAN for side in (-1, 1))
    return "rank-biserial r", r, low, high
