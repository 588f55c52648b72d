"""Scores a detector by COCO's rules, as `bushel eval detector` does."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from .boxes import iou
from .dataset import Example
from .errors import InputError
from .inference import Network, detect

IOU_LEVELS = np.linspace(0.5, 0.95, 10)
RECALL_LEVELS = np.arange(101) / 100


@dataclass(frozen=True)
class Scores:
    """Precision, recall and F1 are at IoU 0.5 and at the score of the best F1."""

    ap50: float = 0
    ap: float = 0
    precision: float = 0
    recall: float = 0
    f1: float = 0
    balanced_score: float = 0  # at which there are as many detections as fruit

    def __str__(self) -> str:
        return f"AP50 {self.ap50:.3f}, AP {self.ap:.3f}, P {self.precision:.3f}, R {self.recall:.3f}, F1 {self.f1:.3f}"


def match(detections: Tensor, truth: Tensor, levels: NDArray[np.float64] = IOU_LEVELS) -> NDArray[np.bool_]:
    """[detections, IoU level]: whether each detection, best first, claims a fruit that no better one has."""
    overlap = iou(detections[:, None], truth).numpy()
    hits, free = np.zeros((len(detections), len(levels)), bool), np.ones((len(levels), len(truth)), bool)
    for i in np.flatnonzero((overlap >= levels[0]).any(1)):
        offer = overlap[i] * free
        hits[i] = offer.max(1) >= levels
        free[hits[i], offer.argmax(1)[hits[i]]] = False
    return hits


def summarise(scores: NDArray[np.float32], hits: NDArray[np.bool_], fruit: int) -> Scores:
    if not len(scores):
        return Scores()
    order = np.argsort(-scores, kind="stable")
    right, taken = hits[order].cumsum(0), np.arange(1, len(order) + 1)
    precision, recall = right / taken[:, None], right / fruit
    envelope = np.vstack([np.maximum.accumulate(precision[::-1])[::-1], np.zeros(len(IOU_LEVELS))])
    ap = [envelope[np.searchsorted(recall[:, i], RECALL_LEVELS), i].mean() for i in range(len(IOU_LEVELS))]
    f1 = 2 * right[:, 0] / (taken + fruit)
    best, balanced = f1.argmax(), scores[order[min(fruit, len(order)) - 1]]
    return Scores(*map(float, (ap[0], np.mean(ap), precision[best, 0], recall[best, 0], f1[best], balanced)))


def evaluate(network: Network, examples: list[Example], zoom: float = 1) -> Scores:
    fruit = sum(len(example.fruit) for example in examples)
    if not fruit:
        raise InputError(f"the photos to score, from {examples[0].photo} on, have no labelled fruit")
    scores, hits = [], []
    for example in examples:
        photo = example.open()
        detections = detect(network, photo, zoom)
        scores.append(detections[:, 4].numpy())
        hits.append(match(detections, example.fruit_in(photo.size)))
    return summarise(np.concatenate(scores), np.concatenate(hits), fruit)
