"""Building blocks of the detectors. Checkpoints name weights by attribute, so the attributes keep their names."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Activation = Literal["relu", "leaky", "silu", "none"]


class Conv(nn.Sequential):
    """Convolution, batch norm and activation."""

    def __init__(self, cin: int, cout: int, k: int = 1, stride: int = 1, act: Activation = "relu", dilation: int = 1):
        activations = {
            "relu": nn.ReLU(True),
            "leaky": nn.LeakyReLU(0.1, True),
            "silu": nn.SiLU(),
            "none": nn.Identity(),
        }
        super().__init__(
            nn.Conv2d(cin, cout, k, stride, dilation * (k - 1) // 2, dilation, bias=False),
            nn.BatchNorm2d(cout, eps=1e-3, momentum=0.03),
            activations[act],
        )


def upsample(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2.0, mode="nearest")


def pool_pyramid(x: Tensor) -> Tensor:
    """The input beside its 5, 9 and 13 pixel max pools."""
    pools = [x]
    for _ in range(3):
        pools.append(F.max_pool2d(pools[-1], 5, 1, 2))
    return torch.cat(pools, 1)
