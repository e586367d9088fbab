"""`partner_picked`: telling the true partner from a shifted one, by half a minute of real pairs' torso velocities.

Every judge learns from the odd-numbered pairs, on which its design was chosen too, and is scored on the even ones.
Nothing that is learned here is kept.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize
from scipy.signal import resample_poly
from scipy.special import expit

from deploy.lab.figures import Figure
from deploy.lab.studies import Study
from deploy.lab.studies.motion.torsos import RATE_HZ, Conversation, Trials, trials_of
from deploy.lab.studies.sensitivity import estimate
from deploy.lab.training.motion import networks
from knowledge.motion import angles
from knowledge.motion.model import WINDOW, Discriminator, ProductDiscriminator
from perception.arrays import Floats

Judge = Callable[[Trials], Floats]
"""Scores each of a trial's partners: higher for one more like the true."""
SPEEDS = 3
SCALES_S = (0.07, 0.27, 1.4)
"""The smoothing that divides motion into quick, middling and slow."""
ANSWER_STEPS = 3
"""Of 0.2 s: the delay at which one's motion is taken to answer the other's."""
RIDGE = 0.1
CNN_STRIDE, CNN_RATE, CNN_STEPS = 20, 1e-3, 1000
"""The stride is in frames between two of the CNN's 20, so it sees nearly a whole window at once."""


def log_speed(velocities: Floats, still: float = 0.02) -> Floats:
    """`still` is the speed below which differences do not count."""
    return np.asarray(np.log(np.linalg.norm(velocities, axis=-1, keepdims=True) + still))


def channels(velocities: Floats) -> Floats:
    """(..., frames, 6), for our judge and the CNN alike: `SPEEDS` measures of how much they move, then which way."""
    steady, jolts = _smoothed(velocities, SCALES_S[1]), np.gradient(velocities, axis=-2)
    speeds = log_speed(velocities), log_speed(steady, 0.01), log_speed(jolts, 0.003)
    return np.concatenate([*speeds, np.arcsinh(velocities / 0.03)], -1)


def _smoothed(signal: Floats, seconds: float) -> Floats:
    return np.asarray(gaussian_filter1d(signal, seconds * RATE_HZ, axis=-2))


def _standard(signal: Floats) -> Floats:
    return np.asarray((signal - signal.mean(-2, keepdims=True)) / (signal.std(-2, keepdims=True) + 1e-6))


def correlation(trials: Trials) -> Floats:
    """Of log speeds. It learns nothing."""
    own, other = _standard(log_speed(trials.windows))[..., 0]
    return np.array([(own * other[partner]).mean(1) for partner in trials.partners])


def synchrony(trials: Trials) -> Floats:
    """(partners, windows, features): how the two go together at each time scale, whichever of them is first."""
    seen = channels(trials.windows)
    quick, middling, slow = (_smoothed(seen, seconds)[:, :, ::3] for seconds in SCALES_S)
    own, other = _standard(np.stack([quick, quick - middling, middling - slow, slow], 2))
    first, second = _standard(middling)
    level, partners_level = seen[..., :SPEEDS].mean(2)
    rows, columns = np.triu_indices(3, 1)
    (ones, others), lag = np.triu_indices(seen.shape[-1]), ANSWER_STEPS

    def features(partner: Floats) -> Floats:
        together = own.swapaxes(-1, -2) @ other[partner] / own.shape[-2]
        ways = together[..., SPEEDS:, SPEEDS:]
        answers = first[:, lag:].swapaxes(1, 2) @ second[partner, :-lag]
        answers += second[partner, lag:].swapaxes(1, 2) @ first[:, :-lag]
        found = (
            np.diagonal(together, axis1=-2, axis2=-1),
            ways[:, 0, rows, columns] + ways[:, 0, columns, rows],
            # Some pairs sway together and others apart, so the strength counts whatever its sign.
            np.sqrt((ways**2).mean((-1, -2))),
            # One person's speed also goes with which way the other leans.
            together[:, -1, ones, others] + together[:, -1, others, ones],
            answers / first.shape[1],
            np.abs(level - partners_level[partner]),
        )
        return np.hstack([one.reshape(len(own), -1) for one in found])

    return np.array([features(partner) for partner in trials.partners], float)


def learn_synchrony(known: Trials) -> Judge:
    """Logistic regression on what the true partner has more of than a shifted one."""
    features = synchrony(known)
    leads = np.concatenate(features[0] - features[1:])
    leads /= (scale := leads.std(0) + 1e-9)

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins = leads @ weights
        value = np.logaddexp(0, -margins).mean() + RIDGE * weights @ weights / 2
        return value, RIDGE * weights - expit(-margins) @ leads / len(leads)

    weights = minimize(loss, np.zeros(len(scale)), jac=True).x / scale
    return lambda trials: synchrony(trials) @ weights


def learn_cnn(known: Sequence[Conversation], seed: int, stride: int, rate: float, steps: int) -> Judge:
    """The paper's network, with its first layer as wide as these inputs. It learns from either as oneself."""

    def seen(velocities: Floats) -> Floats:
        return _smoothed(channels(velocities), stride / RATE_HZ / 2)[..., ::stride, :]

    cnn = networks.fit([seen(one.velocities) for one in known], seed, networks.Papers, steps, rate)
    return lambda trials: _averaged(cnn, seen(trials.windows), trials)


def built_in(discriminator: Discriminator, trials: Trials) -> Floats:
    """As shipped. It wants the activity of trunk and arms, and gets the torso's for both."""
    levels = log_speed(trials.windows)
    levels = resample_poly(levels - levels.mean(2, keepdims=True), angles.RATE_HZ, RATE_HZ, axis=2)
    return _averaged(discriminator, levels.repeat(2, -1), trials)


def _averaged(discriminator: Discriminator, seen: Floats, trials: Trials) -> Floats:
    """Its log odds over the short windows that cover each long one, with either person as oneself."""
    frames = seen.shape[2]
    starts = np.linspace(0, frames - WINDOW, -(-frames // WINDOW)).astype(int)
    own, other = seen[:, :, starts[:, None] + np.arange(WINDOW)]

    def judged(*two: Floats) -> Floats:
        log_odds = discriminator.log_odds(*(one.reshape(-1, *one.shape[2:]) for one in two))
        return np.asarray(log_odds.reshape(len(own), -1).mean(1))

    return np.array([judged(own, other[partner]) + judged(other[partner], own) for partner in trials.partners])


def figures(conversations: Sequence[Conversation], shipped: Discriminator, study: Study) -> Iterator[Figure]:
    """Each pair counts once, and the intervals are from resampling pairs."""
    odd, even = ([one for one in conversations if one.pair % 2 == parity] for parity in (1, 0))
    known, scored = (trials_of(some, np.random.default_rng(study.seed)) for some in (odd, even))
    judges = {
        "ours": learn_synchrony(known),
        "paper_model": learn_cnn(odd, study.seed, CNN_STRIDE, CNN_RATE, 10 if study.quick else CNN_STEPS),
        "correlation": correlation,
    }
    if isinstance(shipped, ProductDiscriminator):
        judges["shipped"] = lambda trials: built_in(shipped, trials)
    picked = {who: scored.picked(judge(scored)) for who, judge in judges.items()}
    ours = picked.pop("ours")
    yield estimate("partner_picked", ours, "", **picked)
    yield estimate("partner_picked_lead", ours - picked["paper_model"], over_correlation=ours - picked["correlation"])
    together = (trials.by_pair((scores := correlation(trials))[0] - scores[1:].mean(0)) for trials in (scored, known))
    yield estimate("real_coupling", next(together), odd_pairs=next(together))
