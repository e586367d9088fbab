"""The one training loop of the lifter and the discriminators."""

from collections.abc import Callable

import torch

from perception.arrays import Floats


def descend(
    network: torch.nn.Module, loss: Callable[[], torch.Tensor], steps: int, rate: float, decay: float = 0.0
) -> dict[str, Floats]:
    """Adam at a falling rate. The weights come back under their names in torch."""
    optimiser = torch.optim.Adam(network.parameters(), rate, weight_decay=decay, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min(1.0, 2 * (1 - step / steps))
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}
