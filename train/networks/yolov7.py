"""YOLOv7-Tiny, and the parts that make it YOLOv7-Tiny-PDE."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import Conv, pool_pyramid, upsample
from .dyhead import DyHeadBlock
from .head import Detector, Head


class PConv(nn.Module):
    """Partial convolution: a 3x3 over a quarter of the channels, then a pointwise mix of them all."""

    def __init__(self, c: int):
        super().__init__()
        self.sizes = [c // 4, c - c // 4]
        self.spatial = nn.Conv2d(c // 4, c // 4, 3, 1, 1, bias=False)
        self.mix = Conv(c, c, act="leaky")

    def forward(self, x: Tensor) -> Tensor:
        part, rest = torch.split(x, self.sizes, 1)
        return self.mix(torch.cat([self.spatial(part), rest], 1))


class Elan(nn.Module):
    """YOLOv7-Tiny's layer aggregation block."""

    def __init__(self, cin: int, cout: int, partial: bool = False):
        super().__init__()
        c = cout // 2
        self.left, self.right = Conv(cin, c, act="leaky"), Conv(cin, c, act="leaky")
        self.chain = nn.ModuleList(PConv(c) if partial else Conv(c, c, 3, act="leaky") for _ in range(2))
        self.merge = Conv(4 * c, cout, act="leaky")

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.left(x), self.right(x)]
        for layer in self.chain:
            parts.append(layer(parts[-1]))
        return self.merge(torch.cat(parts, 1))


class YoloV7Tiny(Detector):
    """YOLOv7-Tiny, optionally with partial convolutions in the backbone and a dynamic head."""

    def __init__(self, pconv: bool, dyhead: bool):
        super().__init__()

        def conv(cin: int, cout: int, k: int = 1, stride: int = 1) -> nn.Module:
            return Conv(cin, cout, k, stride, "leaky")

        self.stem = nn.Sequential(conv(3, 32, 3, 2), conv(32, 64, 3, 2), Elan(64, 64, pconv))
        self.stages = nn.ModuleList(Elan(c, 2 * c, pconv) for c in (64, 128, 256))
        self.spp_in, self.spp_skip = conv(512, 256), conv(512, 256)
        self.spp_mix, self.spp_out = conv(1024, 256), conv(512, 256)
        self.down5, self.lateral4, self.fuse4 = conv(256, 128), conv(256, 128), Elan(256, 128)
        self.down4, self.lateral3, self.fuse3 = conv(128, 64), conv(128, 64), Elan(128, 64)
        self.up3, self.out4 = conv(64, 128, 3, 2), Elan(256, 128)
        self.up4, self.out5 = conv(128, 256, 3, 2), Elan(512, 256)
        widths = [128, 128, 128] if dyhead else [128, 256, 512]
        self.widen = nn.ModuleList(conv(c, w, 3) for c, w in zip((64, 128, 256), widths, strict=True))
        self.attention = nn.Sequential(*[DyHeadBlock(128) for _ in range(2 if dyhead else 0)])
        self.head = Head(widths, anchored=True)

    def forward(self, x: Tensor) -> Tensor:
        features = [self.stem(x)]
        for stage in self.stages:
            features.append(stage(F.max_pool2d(features[-1], 2)))
        _, c3, c4, c5 = features
        m5 = self.spp_out(torch.cat([self.spp_mix(pool_pyramid(self.spp_in(c5))), self.spp_skip(c5)], 1))
        m4 = self.fuse4(torch.cat([self.lateral4(c4), upsample(self.down5(m5))], 1))
        p3 = self.fuse3(torch.cat([self.lateral3(c3), upsample(self.down4(m4))], 1))
        p4 = self.out4(torch.cat([self.up3(p3), m4], 1))
        p5 = self.out5(torch.cat([self.up4(p4), m5], 1))
        return self.head(self.attention([widen(p) for widen, p in zip(self.widen, (p3, p4, p5), strict=True)]))
