"""One side of a row, built from labelled photos. Places are metres: x to the right, y down from the centre line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

PHOTO_HEIGHT_M = 1.8  # makes an apple about 65 mm
MARGIN_M = 3.0  # empty backdrop at each end of a row
LEAVES_PER_SHOOT = 9


@dataclass
class Wall:
    pixels: Array
    pixels_per_m: float
    fruit: Array  # left, top, right, bottom
    length_m: float
    phase: Array
    leaves: Array  # on shoots in front of the wall: x, y, depth, angle, shade

    def depth(self, x: Array, y: Array) -> Array:
        """Metres behind the row's plane."""
        swell: Array = 0.17 * np.sin(x * 3.1 + self.phase[0]) * np.cos(y * 2.3 + self.phase[1])
        ripple: Array = 0.05 * np.sin(x * 7.3 + y * 5.1 + self.phase[2])
        return swell + ripple


def read_picture(path: Path) -> Array:
    picture = cv2.imread(str(path))
    if picture is None:
        raise SystemExit(f"{path} is not a picture")
    return picture


def read_boxes(labels: Path) -> Array:
    """YOLO's rows without their class: centre and size, as shares of the picture."""
    return np.array(labels.read_text().split(), float).reshape(-1, 5)[:, 1:]


def build_wall(photos: Path, count: int, pixels_per_m: float, shoots_per_m: float, seed: int) -> Wall:
    """The order of the random draws is part of what a seed means."""
    rng = np.random.default_rng(seed)
    paths = sorted((photos / "images").iterdir())
    height, pictures, fruit, x = round(PHOTO_HEIGHT_M * pixels_per_m), [], [], 0
    for i in rng.permutation(len(paths))[:count]:
        photo = read_picture(paths[i])
        width = round(photo.shape[1] * height / photo.shape[0])
        pictures.append(cv2.resize(photo, (width, height), interpolation=cv2.INTER_AREA))
        rows = read_boxes(photos / "labels" / f"{paths[i].stem}.txt") * [width, height, width, height]
        corners = np.c_[rows[:, :2] - rows[:, 2:] / 2, rows[:, :2] + rows[:, 2:] / 2]
        fruit.append((corners + [x, -height / 2] * 2) / pixels_per_m)
        x += width
    side, above = round(MARGIN_M * pixels_per_m), height // 2
    grain = cv2.resize(rng.normal(0, 14, (height // 6, (x + 2 * side) // 12, 1)), (x + 2 * side, height + 2 * above))
    pixels = (grain[..., None] + np.array((70, 115, 95))).clip(0, 255).astype(np.uint8)
    pixels[above : above + height, side : side + x] = np.hstack(pictures)
    length_m, phase = x / pixels_per_m, rng.uniform(0, 6.28, 3)
    leaves = grow_shoots(round(length_m * shoots_per_m), length_m, rng)
    return Wall(pixels, pixels_per_m, np.vstack(fruit), length_m, phase, leaves)


def grow_shoots(count: int, length_m: float, rng: np.random.Generator) -> Array:
    stems = np.c_[rng.uniform(0, length_m, count), rng.uniform(-0.7, 0.7, count), rng.uniform(-1.0, -0.6, count)]
    total = LEAVES_PER_SHOOT * count
    places = np.repeat(stems, LEAVES_PER_SHOOT, 0) + rng.normal(0, (0.035, 0.09, 0.02), (total, 3))
    return np.hstack([places, rng.uniform((0, 0.5), (180, 1.3), (total, 2))])
