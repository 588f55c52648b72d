"""A virtual drone's camera in front of a wall: where it flies, what it sees, and which fruit shows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from wall import MARGIN_M, Array, Wall

# Each leg is (share of the way, metres a second); a speed of 0 is a hover.
PATHS: dict[str, list[tuple[float, float]]] = {
    "steady": [(1, 1.0)],
    "fast": [(1, 3.5)],
    "hover": [(0.5, 2.0), (0.5, 0), (0.5, 0), (0.5, 0), (0.5, 0), (1, 2.0)],
    "return": [(1, 2.0), (0, 2.0)],
    "wander": [(0.3, 1.2), (0.3, 0), (0.7, 2.4), (0.3, 1.8), (0.55, 1.0), (0.5, 0.6), (1, 2.0)],
}
HOVER_SECONDS = 3
SHUTTER_PER_SECOND = 500
LEAST_VISIBLE = 0.3  # of a fruit's box, for it to count


def focal_px(width: int) -> float:
    return width * 24 / 36


def fly(path: str, start_m: float, end_m: float, fps: float) -> Array:
    """Metres along the wall on each frame."""
    times, places = [0.0], [start_m]
    for share, speed in PATHS[path]:
        place = start_m + share * (end_m - start_m)
        times.append(times[-1] + (abs(place - places[-1]) / speed if speed else HOVER_SECONDS))
        places.append(place)
    sharp = np.interp(np.arange(0, times[-1], 1 / fps), times, places)
    ease = np.hanning(2 * round(0.4 * fps) + 3)
    return np.convolve(np.pad(sharp, len(ease) // 2, "edge"), ease / ease.sum(), "valid")


def sway(frames: int, fps: float, size: float, rng: np.random.Generator) -> Array:
    t, total = np.arange(frames) / fps, np.zeros(frames)
    for hertz, share in ((0.11, 0.6), (0.37, 0.3), (1.3, 0.1)):
        total += np.sin(t * 2 * math.pi * hertz + rng.uniform(0, 6.28)) * share
    return size * total


@dataclass
class Camera:
    width: int
    height: int
    x: float
    y: float
    back_m: float
    roll: float

    def project(self, x: Array, y: Array, behind_m: Array) -> tuple[Array, Array]:
        """Each place's pixel, and the pixels in a metre there."""
        cos, sin = math.cos(self.roll), math.sin(self.roll)
        zoom = focal_px(self.width) / (self.back_m + behind_m)
        dx, dy = (x - self.x) * zoom, (y - self.y) * zoom
        return np.c_[cos * dx + sin * dy + self.width / 2, cos * dy - sin * dx + self.height / 2], zoom

    def render(self, wall: Wall) -> Array:
        """Finds where a coarse grid of rays meets the wall's uneven surface, and warps the photos to suit."""
        cos, sin, focal = math.cos(self.roll), math.sin(self.roll), focal_px(self.width)
        u, v = np.meshgrid(*(np.arange(side // 8) * 8 + 4 - side / 2 for side in (self.width, self.height)))
        ray_x, ray_y, behind_m = (cos * u - sin * v) / focal, (sin * u + cos * v) / focal, np.zeros(u.shape)
        for _ in range(12):
            x, y = self.x + ray_x * (self.back_m + behind_m), self.y + ray_y * (self.back_m + behind_m)
            behind_m = wall.depth(x, y)
        source = np.dstack([(x + MARGIN_M) * wall.pixels_per_m, y * wall.pixels_per_m + wall.pixels.shape[0] / 2])
        fine = cv2.resize(source.astype(np.float32) - 0.5, (self.width, self.height))
        no_second_map: Any = None  # which OpenCV's annotations do not allow for
        return cv2.remap(wall.pixels, fine, no_second_map, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    def draw_shoots(self, frame: Array, wall: Wall) -> Array:
        """Paints the near leaves over the frame, and returns where they are."""
        cover = np.zeros(frame.shape[:2], np.uint8)
        at, zoom = self.project(*wall.leaves.T[:3])
        for (u, v), k, (angle, shade) in zip(at, zoom, wall.leaves[:, 3:], strict=True):
            if -200 < u < self.width + 200:
                leaf = ((float(u), float(v)), (0.085 * k, 0.04 * k), angle)
                cv2.ellipse(frame, leaf, (40 * shade, 110 * shade, 70 * shade), -1, cv2.LINE_AA)
                cv2.ellipse(cover, leaf, (1,), -1)
        return cover

    def blur(self, frame: Array, moved_m: float, fps: float) -> Array:
        smear_px = round(abs(moved_m) * fps / SHUTTER_PER_SECOND * focal_px(self.width) / self.back_m)
        return cv2.blur(frame, (smear_px // 2 * 2 + 1, 1))

    def boxes(self, wall: Wall, cover: Array) -> Iterator[tuple[int, Array, float]]:
        """The identity, box (left, top, width, height) and visible share of each fruit in view."""
        centres, halves = (wall.fruit[:, :2] + wall.fruit[:, 2:]) / 2, (wall.fruit[:, 2:] - wall.fruit[:, :2]) / 2
        at, zoom = self.project(centres[:, 0], centres[:, 1], wall.depth(*centres.T))
        size = np.array((self.width, self.height))
        for k in np.flatnonzero(((at > 0) & (at < size)).all(1)):
            low, high = (at[k] - halves[k] * zoom[k]).clip(0), np.minimum(at[k] + halves[k] * zoom[k], size)
            visible = 1 - cover[int(low[1]) : int(high[1]) + 1, int(low[0]) : int(high[0]) + 1].mean()
            if visible > LEAST_VISIBLE:
                yield int(k) + 1, np.r_[low, high - low], visible
