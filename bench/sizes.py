"""Measures fruit's diameters: on the simulator, on real walks, and the detector's boxes against labelled photos."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from common import against, bushel, percent, table
from make_flights import CACHE

CLASS_MM = 5
CROPS = {"40 mm": (40, 5), "65 mm": (65, 9), "90 mm": (90, 12), "40 to 90 mm": (65, 25)}  # the mean, and the spread
DISTANCES_M = (1.5, 2.5, 4)
PHOTOS = 30  # of each set


def report(walks: Path, photos: Path, scratch: Path) -> None:
    simulated()
    real(sorted(walks.glob("*.mp4")), scratch)
    boxes(sorted(photos.glob("*/test")), scratch)


def measure(video: Path) -> Any:
    return bushel("count", video, "--orchard", video.with_suffix(".geojson"))["orchard"]


def worst_class(found: Any, true_mm: list[float]) -> str:
    """The greatest error in a class's share, in points."""
    errors = -np.bincount(np.floor_divide(true_mm, CLASS_MM).astype(int), minlength=100) / len(true_mm)
    for size in found["sizes"]:
        errors[int(size["from_mm"] // CLASS_MM)] += size["share"]
    return f"{100 * np.abs(errors).max():.1f}"


def simulated() -> None:
    rows, seed = [], 100
    for name, (mean_mm, spread_mm) in CROPS.items():
        cells = []
        for distance_m in DISTANCES_M:
            seed += 1
            video = CACHE / f"sizes/{mean_mm}-{spread_mm}-{distance_m}-{seed}.mp4"
            if not video.with_suffix(".truth.json").exists():
                video.parent.mkdir(parents=True, exist_ok=True)
                crop = ("--trees", 30, "--diameter", mean_mm, "--diameter-spread", spread_mm, "--seed", seed)
                flight = ("--distance", distance_m, "--height", 1080, "--gps-error", 1.5, "--take", seed)
                bushel("simulate", video, *crop, *flight)
            true_mm = list(json.loads(video.with_suffix(".truth.json").read_text())["diameters_mm"].values())
            found = measure(video)
            cells.append(f"{percent(found['diameter_mm'] / np.mean(true_mm) - 1, '+')}, {worst_class(found, true_mm)}")
        rows.append([name, *cells])
    header = ["Fruit", *(f"From {distance_m} m" for distance_m in DISTANCES_M)]
    table("Simulated sizes: the mean's error, and the worst class's in points", header, rows)


def spread_out(walk: Path, factor: float, folder: Path) -> Path:
    """A copy of a walk whose positions are further apart."""
    text = walk.with_suffix(".SRT").read_text()
    for key in ("latitude", "longitude"):
        parts = re.split(rf"(?<={key}: )(-?[\d.]+)", text)
        degrees = np.array(parts[1::2], float)
        parts[1::2] = [f"{value:.8f}" for value in degrees.mean() + factor * (degrees - degrees.mean())]
        text = "".join(parts)
    for suffix in (".mp4", ".geojson"):
        shutil.copyfile(walk.with_suffix(suffix), folder / walk.with_suffix(suffix).name)
    (folder / walk.with_suffix(".SRT").name).write_text(text)
    return folder / walk.name


def real(walks: list[Path], scratch: Path) -> None:
    rows = []
    for walk in walks:
        true_mm = [1000 * fruit[3] for fruit in json.loads(walk.with_suffix(".json").read_text())["fruit"]]
        found, reference_mm = measure(walk), float(np.mean(true_mm))
        mean_mm, apart_mm = found["diameter_mm"], measure(spread_out(walk, 1.2, scratch))["diameter_mm"]
        figures = [against(mean_mm, reference_mm), worst_class(found, true_mm), against(apart_mm, mean_mm)]
        rows.append([walk.stem, f"{reference_mm:.0f}", *figures])
    header = ["Walk", "Reference, mm", "`diameter_mm`", "Worst class, points", "Positions a fifth further apart"]
    table("Sizes on real walks", header, rows)


def boxes(sets: list[Path], scratch: Path) -> None:
    rows, tracks, folder = [], scratch / "boxes.txt", scratch / "photo"
    for labelled in sets:
        ratios, photos = [], sorted(labelled.glob("images/*"))
        for photo in photos[:: max(len(photos) // PHOTOS, 1)]:
            labels, picture = (labelled / f"labels/{photo.stem}.txt").read_text().split(), cv2.imread(str(photo))
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            shutil.copyfile(photo, folder / photo.name)
            if not labels or picture is None or not bushel("count", folder, "--tracks", tracks)["count"]:
                continue
            true = np.array(labels, float).reshape(-1, 5)[:, 1:] * np.tile(picture.shape[1::-1], 2)
            for left, top, width, height in np.loadtxt(tracks, delimiter=",", ndmin=2)[:, 2:6] - (1, 1, 0, 0):
                off = np.hypot(left + width / 2 - true[:, 0], top + height / 2 - true[:, 1]) / true[:, 2]
                if off.min() < 0.3 and abs(np.log(width / height)) < 0.2:
                    ratios.append(width / true[off.argmin(), 2])
        rows.append([labelled.parent.name, len(ratios), f"{np.median(ratios):.2f}"])
    table("Uncut boxes against labels", ["Photos", "Fruit", "Median ratio of widths"], rows)
