"""Rebuilds the LatHort sets' whole photos from their overlapping tiles, and merges the tiles' labels.

A photo was cut into 5 columns of 3 tiles, 640 px a side and 512 px apart. Tiles without fruit were dropped and the
rest renumbered, so each tile's place is found again from its overlaps. What no tile covers is grey.
"""

import argparse
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from wall import Array, read_boxes, read_picture

SIDE, STEP, ROWS, COLUMNS = 640, 512, 3, 5
LAP = SIDE - STEP
GREY = 114


def places(tiles: list[Array]) -> tuple[int, ...] | None:
    """The slot of each tile, or None where no placement agrees with every overlap."""

    def agreement(a: Array, b: Array) -> float:
        return 1.0 if np.abs(a[::4, ::4].astype(int) - b[::4, ::4]).mean() < 6 else -100.0

    below = [[agreement(a[STEP:], b[:LAP]) for b in tiles] for a in tiles]
    beside = [[agreement(a[:, STEP:], b[:, :LAP]) for b in tiles] for a in tiles]

    def score(slots: tuple[int, ...]) -> float:
        at = {slot: i for i, slot in enumerate(slots)}
        down = sum(below[i][at[s + 1]] for s, i in at.items() if s % ROWS < ROWS - 1 and s + 1 in at)
        return down + sum(beside[i][at[s + ROWS]] for s, i in at.items() if s + ROWS in at)

    best = max(combinations(range(ROWS * COLUMNS), len(tiles)), key=score)
    return best if score(best) >= 0 else None


def area(low: Array, high: Array) -> float:
    return float(np.prod((high - low).clip(0)))


def merge(boxes: list[tuple[Array, int]]) -> Array:
    """Keeps the largest of the boxes that different tiles drew on one fruit."""
    kept: list[tuple[Array, set[int]]] = []
    for box, tile in sorted(boxes, key=lambda b: -area(b[0][:2], b[0][2:])):
        low, high = box[:2], box[2:]
        cover = [
            area(np.maximum(low, other[:2]), np.minimum(high, other[2:])) / area(low, high) * (tile not in tiles)
            for other, tiles in kept
        ]
        if cover and max(cover) > 0.6:
            kept[int(np.argmax(cover))][1].add(tile)
        else:
            kept.append((box, {tile}))
    return np.array([box for box, _ in kept]).reshape(-1, 4)


def stitch(paths: list[Path], labels: Path) -> tuple[Array, Array] | None:
    """One photo and its boxes: centre and size, as shares of the photo."""
    tiles = [read_picture(path) for path in paths]
    slots = places(tiles)
    if slots is None:
        return None
    canvas = np.full((LAP + ROWS * STEP, LAP + COLUMNS * STEP, 3), GREY, np.uint8)
    boxes, corners = [], []
    for path, tile, slot in zip(paths, tiles, slots, strict=True):
        label = labels / f"{path.stem}.txt"
        if not label.exists():
            continue
        corner = np.array([slot // ROWS, slot % ROWS]) * STEP
        corners.append(corner)
        canvas[corner[1] : corner[1] + SIDE, corner[0] : corner[0] + SIDE] = tile
        for row in read_boxes(label) * SIDE:
            if row[2:].min() > 2:
                boxes.append((np.r_[corner + row[:2] - row[2:] / 2, corner + row[:2] + row[2:] / 2], slot))
    low, high = np.min(corners, 0), np.max(corners, 0) + SIDE
    merged = (merge(boxes) - np.tile(low, 2)) / np.tile(high - low, 2)
    centred = np.c_[(merged[:, :2] + merged[:, 2:]) / 2, merged[:, 2:] - merged[:, :2]]
    return canvas[low[1] : high[1], low[0] : high[0]], centred


def tiles_by_photo(folder: Path) -> dict[str, list[Path]]:
    photos = defaultdict(list)
    for path in sorted((folder / "images").glob("*.jpg"), key=lambda p: int(p.stem.rsplit("_", 1)[1])):
        photos[path.stem.rsplit("_", 1)[0]].append(path)
    return dict(sorted(photos.items()))


def save(out: Path, name: str, picture: Array, boxes: Array, jpeg_quality: int = 95) -> Path:
    for folder in ("images", "labels"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    path = out / "images" / f"{name}.jpg"
    cv2.imwrite(str(path), picture, [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality])
    np.savetxt(out / "labels" / f"{name}.txt", boxes, "0 %.5f %.5f %.5f %.5f")
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tiles", type=Path, help="folder with images/ and labels/")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    for name, paths in tiles_by_photo(args.tiles).items():
        if stitched := stitch(paths, args.tiles / "labels"):
            save(args.out, name, *stitched)
        else:
            print("skipped", name)
