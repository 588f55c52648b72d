"""DeepSort's appearance network."""

import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import Conv

CROP_PIXELS = 32
CROP_DIAMETERS = 2.0  # a crop's side: fruit look alike, and the leaves around them do not


class Embedder(nn.Module):
    """[N, 3, 32, 32] RGB in 0..1 to [N, 128] unit vectors."""

    def __init__(self) -> None:
        super().__init__()
        convs = Conv(3, 16, 3, 2), Conv(16, 32, 3, 2), Conv(32, 48, 3), Conv(48, 64, 3, 2)
        self.layers = nn.Sequential(*convs, nn.Flatten(), nn.Linear(1024, 128))

    def forward(self, x: Tensor) -> Tensor:
        return F.normalize(self.layers(x).float(), dim=1)
