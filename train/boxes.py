"""Arithmetic on boxes, whose last axis is x1, y1, x2, y2."""

import torch
from torch import Tensor

EPS = 1e-6
NMS_IOU, VOTING_IOU = 0.5, 0.6  # as in detect/yolo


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


def suppress(detections: Tensor) -> Tensor:
    """Non-maximum suppression with box voting, on rows of x1, y1, x2, y2, score; best first.

    Each kept box moves to the mean of those that overlap it closely, weighted by their scores.
    """
    detections = detections[detections[:, 4].argsort(descending=True, stable=True)]
    owners = torch.arange(len(detections))
    kept = torch.ones(len(detections), dtype=torch.bool)
    block = 512  # rows compared at once, which bounds the memory
    for start in range(0, len(detections), block):
        rows = start + kept[start : start + block].nonzero()[:, 0]
        later = start + kept[start:].nonzero()[:, 0]
        covers = ((iou(detections[rows, None], detections[later]) > NMS_IOU) & (later > rows[:, None])).numpy()
        alive, owner = kept[later].numpy(), later.numpy().copy()
        for i, covered in enumerate(covers):
            if alive[i]:
                owner[alive & covered] = owner[i]
                alive &= ~covered
        kept[later], owners[later] = torch.from_numpy(alive), torch.from_numpy(owner)
    weights = detections[:, 4:] * (kept | (iou(detections, detections[owners]) > VOTING_IOU))[:, None]
    sums = torch.zeros_like(detections).index_add(0, owners, torch.cat([detections[:, :4] * weights, weights], 1))[kept]
    return torch.cat([sums[:, :4] / sums[:, 4:], detections[kept, 4:]], 1)
