"""Tracks of true and false fruit, as a flight past labelled photos would give them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from .boxes import area, centres, diameters, iou
from .camera import record
from .evaluate import match
from .inference import Network, detect
from .photos import Photo

FRAMES = 8  # about as many sampled frames as show a fruit
CLIP_SIDE = 640  # of the part of a photo that a clip shows, in the detector's pixels
LARGEST_SHOWN_PIXELS = 48  # the pipeline seldom shows a detector larger fruit
# The sensor's pixels for each of the detector's: distant fruit is enlarged, and 1080p is halved.
COARSEST, FINEST = 0.7, 2.5
KEPT_SCORE, BIRTH_SCORE, ASSOCIATION_IOU = 0.2, 0.4, 0.25  # as in detect and track; scores are in thresholds
TRUE_IOU = 0.3  # as in `bushel eval tracks`
# Half of all tracks pass behind leaves, for up to so much of the time. That is no sign that they are false.
MOST_HIDDEN = 0.7
SPLIT_SHARE = 0.03  # of the detections fail to find their track, and count its fruit again


@dataclass(frozen=True)
class Track:
    """What schemas.Calibration weighs, and the truth."""

    score: float
    presence: float
    brevity: float
    smallness: float
    pixels: float
    still: float
    true: bool


@dataclass(frozen=True)
class Clip:
    """A part of a photo, detected in several frames."""

    scores: Tensor  # [candidate, frame], in thresholds; 0 for a miss
    sizes: Tensor  # as shares of the typical fruit's
    true: Tensor
    pixels: float  # of the typical fruit, at the sensor or the detector, whichever has fewer

    def tracks(self, frames: int, random: Random) -> Iterator[Track]:
        """A flight that samples so many frames of each place. A single one is a still."""
        still = frames == 1
        for scores, size, true in zip(self.scores.tolist(), self.sizes.tolist(), self.true.tolist(), strict=True):
            hidden = 0 if still or random.random() < 0.5 else random.uniform(0, MOST_HIDDEN)
            hits = [score for score in random.sample(scores, frames)[round(hidden * (frames - 1)) :] if score]
            parts = [(hits, true)]
            if len(hits) > 1 and random.random() < SPLIT_SHARE * len(hits):
                parts = [(hits[1:], true), (hits[:1], False)]
            for part, fruit in parts:
                if max(part, default=0) >= BIRTH_SCORE:
                    score, presence = math.log(sum(part) / len(part)), math.log(len(part) / frames)
                    brevity, smallness = 0 if still else 1 / len(part), math.log(min(size, 1)) ** 2
                    yield Track(score, presence, brevity, smallness, math.log(self.pixels / 24), still, fruit)


def film(network: Network, photo: Photo, threshold: float, fruit_pixels: tuple[float, float], random: Random) -> Clip:
    """Shows a network a part of a photo with fruit, through one camera, from slightly different places."""
    smallest, largest = fruit_pixels[0], max(fruit_pixels[0], min(fruit_pixels[1], LARGEST_SHOWN_PIXELS))
    shown = smallest * (largest / smallest) ** random.random()
    zoom, sensor = shown / photo.fruit_pixels, COARSEST * (FINEST / COARSEST) ** random.random()
    camera = random.random()  # seeds its smear and its encoder
    size = torch.tensor(photo.picture.size)
    side = size.clamp(max=round(CLIP_SIDE / zoom))
    corner = (torch.tensor([random.random(), random.random()]) * (size - side)).round()
    detections = []
    for frame in range(FRAMES):
        # Another scale puts each fruit elsewhere among the network's cells and the encoder's blocks.
        width, height = (side * zoom * sensor * random.uniform(0.92, 1.08)).round().clamp(min=1).int().tolist()
        part = tuple(torch.cat([corner, corner + side]).tolist())
        sensed = record(photo.picture.resize((width, height), Image.Resampling.BILINEAR, part), Random(camera), 1)
        rows = detect(network, sensed.convert("RGB"), 1 / sensor, KEPT_SCORE * threshold)
        boxes = rows[:, :4] * (side / torch.tensor([width, height])).repeat(2) + corner.repeat(2)
        detections.append(torch.cat([boxes, rows[:, 4:] / threshold, torch.full((len(rows), 1), frame)], 1))
    boxes, scores = associate(torch.cat(detections))
    labels = photo.fruit[((centres(photo.fruit) > corner) & (centres(photo.fruit) < corner + side)).all(1)]
    typical = typical_diameter(boxes, scores.mean(1)) or photo.fruit_pixels
    true = match(boxes, labels, np.array([TRUE_IOU]))[:, 0]
    return Clip(scores, diameters(boxes) / typical, torch.from_numpy(true), typical * zoom * min(sensor, 1))


def associate(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Groups rows of a box, its score and its frame by place. Returns each group's box and its scores, best first."""
    rows = rows[rows[:, 4].argsort(descending=True, stable=True)]
    boxes, scores = [torch.empty(0, 4)], [torch.empty(0, FRAMES)]
    while len(rows) and rows[0, 4] >= BIRTH_SCORE:
        same = iou(rows[0], rows) > ASSOCIATION_IOU
        same[0] = True
        boxes.append(rows[:1, :4])
        scores.append(torch.zeros(FRAMES).scatter_reduce(0, rows[same, 5].long(), rows[same, 4], "amax")[None])
        rows = rows[~same]
    return torch.cat(boxes), torch.cat(scores)


def typical_diameter(boxes: Tensor, scores: Tensor) -> float:
    """The median of the confident detections by area and score, as track measures the nearest row; 0 without any."""
    sizes, order = diameters(boxes[scores >= 1]).sort()
    weights = (area(boxes) * scores)[scores >= 1][order].cumsum(0)
    return float(sizes[weights >= weights[-1] / 2][0]) if len(sizes) else 0
