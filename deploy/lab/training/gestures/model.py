"""The stacked LSTM in torch, and its training with Muon (Jordan et al. 2024) in single precision."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from tqdm import tqdm

from deploy.lab.training.gestures.clips import ANYTHING, BLOWS, NONE, Batch
from perception.gestures.features import WIDTH, Features
from perception.gestures.network import GestureNetwork

MOMENTUM, DECAY = 0.9, 0.05
_ROUNDS, _QUINTIC = 5, (3.4445, -4.775, 2.0315)
_ADAMS_SIZE = 0.2
"""The root mean square of Adam's usual step, so that one rate serves both optimisers."""
UNITS, LAYERS = 128, 2
PEAKS = 0.04
"""The weight of each window's worst false report, beside that of the mean step. One makes the robot wave."""

State = tuple[Tensor, Tensor]
Lesson = tuple[Tensor, Tensor]
"""The features of some windows, and their answers."""


class GestureLstm(nn.Module):
    """`perception.gestures.network` runs the same weights without torch."""

    def __init__(self, labels: Sequence[str], units: int = UNITS) -> None:
        super().__init__()
        self.labels = tuple(labels)
        self.input = nn.Linear(WIDTH, units)
        self.lstm = nn.LSTM(units, units, LAYERS)
        self.output = nn.Linear(units, len(labels))

    def forward(self, features: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """From (steps, tracks, WIDTH) features to log-probabilities."""
        with torch.autocast("cpu", enabled=self.training and torch.cpu._is_avx512_bf16_supported()):
            signal, (hidden, cell) = self.lstm(self.input(features).relu(), state)
            scores = self.output(signal)
        return scores.float().log_softmax(-1), (hidden.detach().float(), cell.detach().float())

    def start_from(self, network: GestureNetwork) -> None:
        """Outputs that the network lacks keep their random weights, and inputs that it lacks count for nothing."""
        for name, tensor in self.state_dict().items():
            known = torch.tensor(network.weights[name])
            tensor[: len(known)] = nn.functional.pad(
                known, (0, tensor.shape[-1] - known.shape[-1] if known.ndim > 1 else 0)
            )

    def network(self, calibration: tuple[float, float] = (1.0, 0.0)) -> GestureNetwork:
        return GestureNetwork(
            self.labels, {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}, calibration
        )


def lesson(batch: Batch) -> Lesson:
    features = Features()(batch.rows, batch.openness, batch.flat)
    return torch.from_numpy(features).contiguous(), torch.from_numpy(batch.answers)


def loss(log_probabilities: Tensor, answers: Tensor, peaks: float = 0.0) -> Tensor:
    """Minus the log of the probability given to all acceptable answers together."""
    acceptable = (answers[..., None] >> torch.arange(log_probabilities.shape[-1], device=answers.device)) & 1 > 0
    surprise = -log_probabilities.masked_fill(~acceptable, -1e4).logsumexp(-1)
    # A blow is over in a few steps, so each of them counts for more.
    weights = torch.where(answers & NONE > 0, 1.0, torch.where(answers & BLOWS > 0, 2.5, 1.5)) * (answers != ANYTHING)
    mean = (surprise * weights).sum() / weights.sum().clamp(min=1)
    return mean + peaks * (surprise * (answers & NONE > 0)).amax(0).mean()


def fit(model: GestureLstm, lessons: Iterable[Lesson], steps: int, rate: float, quiet: bool = False) -> None:
    """Muon on the hidden matrices reaches half the loss that Adam does in a thousand steps."""
    matrices = [model.input.weight, *(weights for weights in model.lstm.parameters() if weights.ndim == 2)]
    others = [weights for weights in model.parameters() if all(weights is not matrix for matrix in matrices)]
    muon, adam = Muon(matrices), torch.optim.AdamW(others, rate, betas=(0.9, 0.98), weight_decay=DECAY, fused=True)
    state: State | None = None
    model.train()
    for step, given in zip(tqdm(range(steps), "training", disable=quiet or None), lessons, strict=False):
        features, answers = (part.to(model.input.weight.device) for part in given)
        log_probabilities, (hidden, cell) = model(features.float(), state)
        # Half the windows inherit another's state, so that a person can be watched for far longer than a window.
        kept = (torch.rand_like(hidden[0, :, :1]) < 0.5).float()
        state = hidden * kept, cell * kept
        model.zero_grad()
        loss(log_probabilities, answers, PEAKS).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        adam.param_groups[0]["lr"] = now = rate * min((step + 1) / (0.04 * steps + 1), 1, 1.4 * (1 - step / steps))
        adam.step()
        muon.step(now)
    model.eval()


class Muon:
    def __init__(self, matrices: Sequence[Tensor]) -> None:
        self._momenta = [(matrix, torch.zeros_like(matrix)) for matrix in matrices]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for matrix, momentum in self._momenta:
            assert matrix.grad is not None
            ahead = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            matrix.mul_(1 - rate * DECAY)
            matrix.sub_(orthogonalised(ahead), alpha=rate * _ADAMS_SIZE * max(matrix.shape) ** 0.5)


def orthogonalised(tall: Tensor) -> Tensor:
    """The same singular vectors, with each singular value brought near 1 by Newton-Schulz iteration."""
    linear, cubic, quintic = _QUINTIC
    tall = tall / tall.norm().clamp(min=1e-7)
    for _ in range(_ROUNDS):
        square = tall.T @ tall
        tall = linear * tall + tall @ (cubic * square + quintic * square @ square)
    return tall
