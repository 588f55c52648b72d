"""Pseudo-labels for the fruit in the rows behind, which people skip.

A detector that is taught that those are not fruit learns to miss all small, dull fruit. It still knows them when they
are enlarged, so it can label them for its successor.
"""

import torch
from PIL import Image
from torch import Tensor

from .boxes import area, diameters, intersection, suppress
from .inference import Network, detect
from .photos import median_diameter

# Certainty rises from 0 to 1 between these scores, so a leaf that looks a little like fruit teaches little.
LOW_SCORE, HIGH_SCORE = 0.15, 0.5
LEAST_CERTAINTY, MOST_CERTAINTY = 0.15, 0.99  # only people's labels are certain
LARGEST_SHARE = 0.8  # of the labelled fruit's diameter: anything larger is in the near row, where people are right
MOST_COVERED = 0.3  # of its area by a labelled box; more is a part of that fruit
ZOOM, CLOSER_ZOOM = 2, 3  # bring the next row's fruit to about 55 and 80 pixels; the cost is their square
GREEN_WEIGHT = 0.4  # of the certainty: many distant green fruit that the teacher finds are leaves
CLOSER_FRUIT = 10  # certain ones that ZOOM must add for CLOSER_ZOOM to be worth its cost


def with_distant(teacher: Network, photo: Image.Image, labelled: Tensor, ripe: bool) -> Tensor:
    """The labelled fruit, in pixels, followed by those that the teacher finds behind them."""
    detections = detect(teacher, photo, ZOOM, LOW_SCORE)
    fruit = add_distant(labelled, detections)
    if not ripe:
        fruit[len(labelled) :, 4] *= GREEN_WEIGHT
    elif (fruit[len(labelled) :, 4] >= MOST_CERTAINTY).sum() >= CLOSER_FRUIT:
        return add_distant(labelled, suppress(torch.cat([detections, detect(teacher, photo, CLOSER_ZOOM, LOW_SCORE)])))
    return fruit


def add_distant(labelled: Tensor, detections: Tensor) -> Tensor:
    """Both are rows of corners in pixels, ending in a certainty and in a score."""
    certainty = ((detections[:, 4:] - LOW_SCORE) / (HIGH_SCORE - LOW_SCORE)).clamp(max=MOST_CERTAINTY)
    covered = area(intersection(detections[:, None], labelled)).sum(1) / area(detections)
    small = diameters(detections) < LARGEST_SHARE * median_diameter(labelled)
    kept = small & (covered < MOST_COVERED) & (certainty[:, 0] >= LEAST_CERTAINTY)
    return torch.cat([labelled, torch.cat([detections[:, :4], certainty], 1)[kept]])
