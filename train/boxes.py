"""Arithmetic on boxes, whose last axis is x1, y1, x2, y2."""

import torch
from torch import Tensor

EPS = 1e-6
SAME_FRUIT_IOU, AGREEING_IOU = 0.5, 0.6  # as in detect/vision


def sides(boxes: Tensor) -> Tensor:
    return boxes[..., 2:4] - boxes[..., :2]


def centres(boxes: Tensor) -> Tensor:
    return (boxes[..., :2] + boxes[..., 2:4]) / 2


def area(boxes: Tensor) -> Tensor:
    width, height = sides(boxes).clamp(min=0).unbind(-1)
    return width * height


def diameters(boxes: Tensor) -> Tensor:
    return area(boxes).sqrt()


def corners(centre: Tensor, size: Tensor) -> Tensor:
    return torch.cat([centre - size / 2, centre + size / 2], -1)


def intersection(a: Tensor, b: Tensor) -> Tensor:
    return torch.cat([torch.maximum(a[..., :2], b[..., :2]), torch.minimum(a[..., 2:4], b[..., 2:4])], -1)


def iou(a: Tensor, b: Tensor) -> Tensor:
    shared = area(intersection(a, b))
    return shared / (area(a) + area(b) - shared + EPS)


def suppress(found: Tensor) -> Tensor:
    """Keeps the best of each group of overlapping rows of x1, y1, x2, y2, score; best first.

    Each is moved to the mean of the boxes that agree with it, weighted by their scores.
    """
    found = found[found[:, 4].argsort(descending=True, stable=True)]
    owners = torch.arange(len(found))
    kept = torch.ones(len(found), dtype=torch.bool)
    block = 512  # rows compared at once, which bounds the memory
    for start in range(0, len(found), block):
        rows = start + kept[start : start + block].nonzero()[:, 0]
        later = start + kept[start:].nonzero()[:, 0]
        covers = ((iou(found[rows, None], found[later]) > SAME_FRUIT_IOU) & (later > rows[:, None])).numpy()
        alive, owner = kept[later].numpy(), later.numpy().copy()
        for i, covered in enumerate(covers):
            if alive[i]:
                owner[alive & covered] = owner[i]
                alive &= ~covered
        kept[later], owners[later] = torch.from_numpy(alive), torch.from_numpy(owner)
    weights = found[:, 4:] * (kept | (iou(found, found[owners]) > AGREEING_IOU))[:, None]
    sums = torch.zeros_like(found).index_add(0, owners, torch.cat([found[:, :4] * weights, weights], 1))[kept]
    return torch.cat([sums[:, :4] / sums[:, 4:], found[kept, 4:]], 1)
