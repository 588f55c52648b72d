"""Scout, the shipped architecture."""

import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import Conv, pool_pyramid, upsample
from .head import Detector, Head


class Residual(nn.Module):
    """Two 3x3 convolutions around a shortcut: one fused kernel each on a CPU, and safe to quantise."""

    def __init__(self, c: int):
        super().__init__()
        self.body = nn.Sequential(Conv(c, c, 3), Conv(c, c, 3, act="none"))

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.body(x))


class Scout(Detector):
    """Plain ReLU convolutions and a top-down pyramid: shaped for CPU vector units and int8."""

    def __init__(self, widths: tuple[int, int, int, int, int], depth: int):
        super().__init__()
        c1, c2, c3, c4, c5 = widths

        def stage(cin: int, cout: int) -> nn.Module:
            return nn.Sequential(Conv(cin, cout, 3, 2), *[Residual(cout) for _ in range(depth)])

        self.stem = nn.Sequential(Conv(3, c1, 3, 2), Conv(c1, c2, 3, 2), *[Residual(c2) for _ in range(depth - 1)])
        self.stage3, self.stage4, self.stage5 = stage(c2, c3), stage(c3, c4), stage(c4, c5)
        self.context = Conv(4 * c5, c5)
        self.down5, self.fuse4 = Conv(c5, c4), Conv(c4, c4, 3)
        self.down4, self.fuse3 = Conv(c4, c3), nn.Sequential(Conv(c3, c3, 3), Conv(c3, c3, 3))
        self.head = Head([c3, c4, c5], anchored=False)

    def forward(self, x: Tensor) -> Tensor:
        c3 = self.stage3(self.stem(x))
        c4 = self.stage4(c3)
        p5 = self.context(pool_pyramid(self.stage5(c4)))
        p4 = self.fuse4(c4 + upsample(self.down5(p5)))
        p3 = self.fuse3(c3 + upsample(self.down4(p4)))
        return self.head([p3, p4, p5])
