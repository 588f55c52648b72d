"""What every detector ends in: one box and one score for each candidate, at three strides."""

import torch
from torch import Tensor, nn

STRIDES = (8, 16, 32)
ANCHOR_PIXELS = ((10.0, 16.0, 25.0), (38.0, 56.0, 84.0), (120.0, 180.0, 270.0))  # square, as fruit is


def cell_centres(level: Tensor, stride: int) -> Tensor:
    """[2, H, W] pixel position of each cell's centre."""
    down, across = (torch.arange(cells, device=level.device) for cells in level.shape[-2:])
    rows, columns = torch.meshgrid(down, across, indexing="ij")
    return (torch.stack([columns, rows]) + 0.5) * stride


class Head(nn.Module):
    """Predicts [N, 5, candidates]: x1, y1, x2, y2 and a logit, ordered by level, anchor, row and column."""

    sizes: Tensor

    def __init__(self, widths: list[int], anchored: bool):
        super().__init__()
        self.anchors = 3 if anchored else 1
        convs = [nn.Conv2d(c, 5 * self.anchors, 1) for c in widths]
        for conv in convs:
            nn.init.normal_(conv.weight, std=0.01)
            conv.bias = nn.Parameter(torch.tensor([0.0, 0.0, 0.0, 0.0, -5.0]).repeat_interleave(self.anchors))
        self.predict = nn.ModuleList(convs)
        self.register_buffer("sizes", torch.tensor(ANCHOR_PIXELS)[..., None, None], persistent=False)

    def forward(self, levels: list[Tensor]) -> Tensor:
        out = []
        for i, (level, stride) in enumerate(zip(levels, STRIDES, strict=True)):
            raw = self.predict[i](level).float().unflatten(1, (5, self.anchors))
            cells = cell_centres(level, stride)[:, None]
            if self.anchors > 1:
                centre = cells + (raw[:, :2].sigmoid() * 2 - 1) * stride
                half = (raw[:, 2:4].sigmoid() * 2) ** 2 * self.sizes[i] / 2
            else:
                centre = cells + raw[:, :2] * stride
                half = raw[:, 2:4].clamp(max=4).exp() * stride
            out.append(torch.cat([centre - half, centre + half, raw[:, 4:]], 1).flatten(2))
        return torch.cat(out, 2)


class Detector(nn.Module):
    """Maps [N, 3, H, W] RGB in 0..1, with sides that are multiples of 32, to its head's output."""

    head: Head
