"""The Muon optimiser (Jordan et al. 2024), in single precision.

torch's own insists on bfloat16, which is 35 times slower on a processor without instructions for it.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM, DECAY = 0.9, 0.05
_ROUNDS, _QUINTIC = 5, (3.4445, -4.775, 2.0315)
_ADAMS_SIZE = 0.2
"""The root mean square of Adam's usual step, so that one rate serves both optimisers."""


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
