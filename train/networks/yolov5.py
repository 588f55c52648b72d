"""YOLOv5s, and the parts that make it YOLOv5 with attention."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import Conv, pool_pyramid, upsample
from .head import Detector, Head


class Csp(nn.Module):
    """YOLOv5's cross stage partial block."""

    def __init__(self, cin: int, cout: int, depth: int = 1, shortcut: bool = True):
        super().__init__()
        c = cout // 2
        self.left, self.right = Conv(cin, c, act="silu"), Conv(cin, c, act="silu")
        self.chain = nn.ModuleList(
            nn.Sequential(Conv(c, c, act="silu"), Conv(c, c, 3, act="silu")) for _ in range(depth)
        )
        self.merge = Conv(2 * c, cout, act="silu")
        self.shortcut = shortcut

    def forward(self, x: Tensor) -> Tensor:
        y = self.left(x)
        for layer in self.chain:
            y = y + layer(y) if self.shortcut else layer(y)
        return self.merge(torch.cat([y, self.right(x)], 1))


class ContextAttention(nn.Module):
    """Context pooled to 0.1, 0.25 and 0.5 of the map's size, merged by learnt spatial weights."""

    def __init__(self, cin: int, c: int = 256):
        super().__init__()
        self.reduce = nn.ModuleList(nn.Conv2d(cin, c, 1) for _ in range(3))
        self.weigh = nn.Sequential(nn.Conv2d(3 * c, c, 1), nn.ReLU(), nn.Conv2d(c, 3, 3, 1, 1), nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        pooled = [reduce(F.avg_pool2d(x, k, ceil_mode=True)) for reduce, k in zip(self.reduce, (10, 4, 2), strict=True)]
        contexts = [F.interpolate(p, size=x.shape[2:], mode="bilinear") for p in pooled]
        weights = self.weigh(torch.cat(contexts, 1)).chunk(3, 1)
        return torch.stack([context * weight for context, weight in zip(contexts, weights, strict=True)]).sum(0)


class DilatedBranches(nn.Module):
    """Attribute augmentation: the mean of 3x3 convolutions dilated by 3, 5 and 7, added to the input."""

    def __init__(self, c: int):
        super().__init__()
        self.branches = nn.ModuleList(Conv(c, c, 3, dilation=d) for d in (3, 5, 7))

    def forward(self, x: Tensor) -> Tensor:
        return x + sum(branch(x) for branch in self.branches) / len(self.branches)


class YoloV5(Detector):
    """YOLOv5s, optionally with adaptive-pooling attention on C5 and dilated attribute augmentation."""

    def __init__(self, pooling: bool, dilated: bool, anchored: bool):
        super().__init__()

        def conv(cin: int, cout: int, k: int = 1, stride: int = 1) -> nn.Module:
            return Conv(cin, cout, k, stride, "silu")

        self.stem = nn.Sequential(conv(3, 32, 6, 2), conv(32, 64, 3, 2), Csp(64, 64))
        self.stages = nn.ModuleList(
            nn.Sequential(conv(c, 2 * c, 3, 2), Csp(2 * c, 2 * c, depth)) for c, depth in ((64, 2), (128, 3), (256, 1))
        )
        self.spp_in, self.spp_out = conv(512, 256), conv(1024, 512)
        self.context = ContextAttention(512) if pooling else None
        self.augment5, self.augment4 = (DilatedBranches(c) if dilated else nn.Identity() for c in (256, 128))
        self.down5, self.fuse4 = conv(512, 256), Csp(512, 256, shortcut=False)
        self.down4, self.fuse3 = conv(256, 128), Csp(256, 128, shortcut=False)
        self.up3, self.out4 = conv(128, 128, 3, 2), Csp(256, 256, shortcut=False)
        self.up4, self.out5 = conv(256, 256, 3, 2), Csp(512, 512, shortcut=False)
        self.head = Head([128, 256, 512], anchored)

    def forward(self, x: Tensor) -> Tensor:
        c3 = self.stages[0](self.stem(x))
        c4 = self.stages[1](c3)
        c5 = self.spp_out(pool_pyramid(self.spp_in(self.stages[2](c4))))
        m5 = self.down5(c5)
        m5 = self.augment5(m5 if self.context is None else m5 + self.context(c5))
        m4 = self.augment4(self.down4(self.fuse4(torch.cat([upsample(m5), c4], 1))))
        p3 = self.fuse3(torch.cat([upsample(m4), c3], 1))
        p4 = self.out4(torch.cat([self.up3(p3), m4], 1))
        p5 = self.out5(torch.cat([self.up4(p4), m5], 1))
        return self.head([p3, p4, p5])
