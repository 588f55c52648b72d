"""The dynamic head of YOLOv7-Tiny-PDE."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class DeformConv(nn.Module):
    """Modulated deformable 3x3 convolution with group norm, written with GridSample so that any runtime has it."""

    def __init__(self, c: int):
        super().__init__()
        self.weights = nn.Conv2d(9 * c, c, 1, bias=False)
        self.norm = nn.GroupNorm(16, c)

    def forward(self, x: Tensor, grid: Tensor, mask: Tensor) -> Tensor:
        """grid is [N, 9H, W, 2] in -1..1 and mask is [N, 9, H, W]; x may be of any level."""
        n, _, h, w = mask.shape
        taps = F.grid_sample(x, grid, align_corners=False).reshape(n, -1, 9, h, w)
        return self.norm(self.weights((taps * mask[:, None]).reshape(n, -1, h, w)))


class DyHeadBlock(nn.Module):
    """Dynamic head: spatial (deformable), scale (per level) and task (dynamic ReLU) attention."""

    taps: Tensor

    def __init__(self, c: int):
        super().__init__()
        self.offsets = nn.Conv2d(c, 27, 3, 1, 1)
        for parameter in self.offsets.parameters():
            nn.init.zeros_(parameter)
        self.convs = nn.ModuleList(DeformConv(c) for _ in range(3))  # finer, same and coarser level
        self.scale = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(c, 1, 1), nn.ReLU(), nn.Hardsigmoid())
        self.task = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(c, c // 4, 1), nn.ReLU(), nn.Conv2d(c // 4, 4 * c, 1), nn.Hardsigmoid()
        )
        self.register_buffer("taps", torch.cartesian_prod(*[torch.tensor([-1.0, 0.0, 1.0])] * 2), persistent=False)

    def sampling(self, x: Tensor) -> tuple[Tensor, Tensor]:
        n, _, h, w = x.shape
        dx, dy, mask = self.offsets(x).float().chunk(3, 1)
        columns = torch.arange(w, device=x.device) + 0.5
        rows = torch.arange(h, device=x.device)[:, None] + 0.5
        gx = (columns + self.taps[:, 1, None, None] + dx) * 2 / w - 1
        gy = (rows + self.taps[:, 0, None, None] + dy) * 2 / h - 1
        return torch.stack([gx, gy], -1).reshape(n, -1, w, 2), mask.sigmoid()

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        out = []
        for i, x in enumerate(levels):
            grid, mask = self.sampling(x)
            near = [self.convs[j - i + 1](levels[j], grid, mask) for j in (i - 1, i, i + 1) if 0 <= j < len(levels)]
            y = torch.stack([f * self.scale(f) for f in near]).mean(0)
            a1, b1, a2, b2 = (self.task(y) - 0.5).chunk(4, 1)
            out.append(torch.maximum(y * (2 * a1 + 1) + b1, y * 2 * a2 + b2))
        return out
