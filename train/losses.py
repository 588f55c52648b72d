"""Label assignment and the losses. Every tensor has a fixed shape, so a step never waits for the device."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from .boxes import EPS, centres, iou, sides
from .networks import Architecture, BoxLoss
from .networks.head import STRIDES

POSITIVES = 7  # candidates that learn each fruit: more learn faster, and leave more for suppression
BOX_WEIGHT = 5  # against the score's loss
TEMPERATURE = 0.1  # of the embedder's loss: lower attends to the closest look-alikes


def box_loss(kind: BoxLoss, box: Tensor, truth: Tensor) -> Tensor:
    size, true_size = sides(box).clamp(min=0.01), sides(truth).clamp(min=1)
    shift = centres(box) - centres(truth)
    if kind == "smooth-l1":
        error = torch.cat([shift / true_size * 2, (size / true_size).log()], -1)
        return F.smooth_l1_loss(error, torch.zeros_like(error), beta=0.11, reduction="none").sum(-1) / 2
    overlap = iou(box, truth)
    hull = (torch.maximum(box[..., 2:], truth[..., 2:]) - torch.minimum(box[..., :2], truth[..., :2])) ** 2 + EPS
    loss = 1 - overlap + (shift**2).sum(-1) / hull.sum(-1)
    if kind == "eiou":
        return loss + ((size - true_size) ** 2 / hull).sum(-1)
    aspect = 4 / math.pi**2 * (torch.atan2(*true_size.unbind(-1)) - torch.atan2(*size.unbind(-1))) ** 2
    return loss + aspect * (aspect / (1 - overlap + aspect + EPS)).detach()


def nearby_candidates(truth: Tensor, side: int, candidates: int) -> Tensor:
    """[N, fruit, K] indices of the candidates in the 3x3 cells around each fruit, on every level."""
    anchors = candidates // sum((side // stride) ** 2 for stride in STRIDES)
    around = torch.arange(-1, 2, device=truth.device)
    indices, start = [], 0
    for stride in STRIDES:
        cells = side // stride
        near = ((centres(truth) / stride).long()[..., None] + around).clamp(0, cells - 1)
        index = (near[..., 1, :, None] * cells + near[..., 0, None, :]).flatten(2)
        indices += [start + anchor * cells**2 + index for anchor in range(anchors)]
        start += anchors * cells**2
    return torch.cat(indices, 2)


def pick(values: Tensor, index: Tensor) -> Tensor:
    """values[N, A, C] at index[N, G, K]."""
    flat = index.flatten(1)[..., None].expand(-1, -1, values.shape[-1])
    return values.gather(1, flat).reshape(*index.shape, -1)


@torch.no_grad()
def assign(predicted: Tensor, fruit: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """Task-aligned assignment: each fruit's best candidates, and the score that each should learn."""
    truth, certainty = fruit[..., :4], fruit[..., 4:]
    index = nearby_candidates(truth, side, predicted.shape[1])
    near = pick(predicted, index)
    overlap = iou(near, truth[:, :, None]) * (certainty > 0)
    alignment, best = (near[..., 4].sigmoid().sqrt() * overlap**4).topk(POSITIVES, -1)
    index, overlap = index.gather(2, best), overlap.gather(2, best)
    claims = torch.zeros_like(predicted[..., 0]).scatter_reduce(1, index.flatten(1), overlap.flatten(1), "amax")
    owned = overlap >= pick(claims[..., None], index)[..., 0]
    alignment, overlap = alignment * owned, overlap * owned
    return index, alignment / (alignment.amax(-1, keepdim=True) + 1e-12) * overlap.amax(-1, keepdim=True) * certainty


def detection_loss(output: Tensor, fruit: Tensor, side: int, architecture: Architecture) -> Tensor:
    """Of output[N, 5, A] against fruit[N, G, 5]: corners and a certainty, which is 0 in the rows that are padding."""
    predicted = output.transpose(1, 2)
    index, quality = assign(predicted, fruit, side)
    logits = predicted[..., 4]
    target = torch.zeros_like(logits).scatter_reduce(1, index.flatten(1), quality.flatten(1), "amax")
    score = F.binary_cross_entropy_with_logits(logits, target, reduction="none")
    if architecture.focal:
        score = 4 * score * (logits.sigmoid() - target) ** 2
    box = box_loss(architecture.box_loss, pick(predicted[..., :4], index), fruit[:, :, None, :4]) * quality
    return (BOX_WEIGHT * box.sum() + score.sum()) / quality.sum().clamp(min=1)


def contrastive_loss(first: Tensor, second: Tensor) -> Tensor:
    """Low when each row of first is closest to the same row of second."""
    similarity, same = first @ second.T / TEMPERATURE, torch.arange(len(first), device=first.device)
    return (F.cross_entropy(similarity, same) + F.cross_entropy(similarity.T, same)) / 2
