"""Counts real walks along apple rows: as they are, changed in ways that should not matter, and without their ground."""

import zlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import mean

import cv2
import numpy as np

from common import H264, against, bushel, percent, table, transcode
from make_flights import CACHE
from score_walk import GROUND_M, Reconstruction, score
from wall import Array

STRIP_M = 1.0  # how far past the row's middle its windfalls lie; a wider strip crops away more low fruit
CHANGES = {
    "Reversed": "reverse",
    "Mirrored": "hflip",
    "There and back": "split[there][b];[b]reverse,trim=start_frame=1,setpts=PTS-STARTPTS[back];[there][back]concat",
    "Flat colour": "eq=contrast=0.6:saturation=0.6",
    "Three quarters of the size": "scale=trunc(iw*3/8)*2:trunc(ih*3/8)*2",
}


def report(folder: Path, clip: Path, scratch: Path) -> None:
    walks = sorted(folder.glob("*.mp4"))
    for needed in [*(walk.with_suffix(".json") for walk in walks or [folder / "WALK.mp4"]), clip]:
        if not needed.is_file():
            raise SystemExit(f"{needed} is missing; docs/evaluation.md says where the walks and the clip come from")
    tracks = scratch / "walk.txt"
    scores = {walk: measure(walk, walk, tracks) for walk in walks}
    against_reference(scores)
    under_changes({walk: s["counted"] for walk, s in scores.items()} | {clip: bushel("count", clip)["count"]})
    without_ground(walks, tracks)


def measure(walk: Path, video: Path, tracks: Path) -> dict[str, int]:
    """The score of a video that has the walk's cameras, and the windfalls that bushel reports for it."""
    found = bushel("count", video, "--tracks", tracks)
    result = score(walk, tracks)
    if result["counted"] != found["count"]:
        raise SystemExit(f"{video} counts {found['count']}, but its tracks hold {result['counted']} identities")
    return result | {"reported_windfalls": found["flights"][0]["windfalls"]}


def copy(video: Path, filters: str) -> Path:
    """A filtered copy without telemetry, which would no longer fit it."""
    folder = CACHE / f"walk-{zlib.crc32(video.read_bytes()):08x}"
    return transcode(video, folder, "copy.mp4", f"-an -vf {filters} -fps_mode passthrough {H264}")


def share(part: int, whole: int) -> str:
    return percent(part / whole) if whole else "no count"


def with_total(scores: Mapping[Path, Mapping[str, int]]) -> dict[str, Mapping[str, int]]:
    total = Counter[str]()
    for s in scores.values():
        total.update(s)
    return {walk.stem: s for walk, s in scores.items()} | {"All": total}


def against_reference(scores: Mapping[Path, Mapping[str, int]]) -> None:
    rows: list[list[object]] = []
    for name, s in with_total(scores).items():
        counts = [s["reference"], against(s["counted"], s["reference"]), s["reported_windfalls"]]
        kinds = [share(s[kind], s["counted"]) for kind in ("windfall", "on_tree")]
        rows.append([name, *counts, *kinds, share(s["reference_found"], s["reference"])])
    error = mean(abs(s["counted"] / s["reference"] - 1) for s in scores.values())
    rows.append(["Mean absolute error", "", percent(error), "", "", "", ""])
    header = ["Walk", "Reference", "Count", "`windfalls`", "Counted on the ground", "On the tree", "Reference found"]
    table("Real walks against their model-labelled reference", header, rows)


def under_changes(counts: Mapping[Path, int]) -> None:
    # The first column shows how much of each difference is owed to re-encoding, and to the loss of the focal length.
    changes = {"Only re-encoded": "null", **CHANGES}
    rows = []
    for video, count in counts.items():
        changed = [bushel("count", copy(video, filters))["count"] for filters in changes.values()]
        rows.append([video.stem, count, *(against(c, count) if count else c for c in changed)])
    table("Changed copies against the original's count", ["Video", "Original", *changes], rows)


def rows_above_ground(scene: Reconstruction, width: int, height: int) -> int:
    """How many rows of pixels, from the top, show none of the near row's windfalls on any frame. It is even."""
    # The strip's far edge is a line along the row. Its picture runs through one of its points and its vanishing point.
    point = np.array([0, scene.row_m + STRIP_M, GROUND_M, 1])
    a, b, c = np.cross(scene.cameras @ point, scene.cameras[:, :, 0]).T
    highest = min(float(np.min(-(a * x + c) / b)) for x in (0, width))
    return int(min(highest, height)) // 2 * 2


def first_frame(video: Path) -> Array:
    decoded, frame = cv2.VideoCapture(str(video)).read()
    if not decoded:
        raise SystemExit(f"{video} is not a video")
    return frame


def without_ground(walks: list[Path], tracks: Path) -> None:
    scores, kept = {}, {}
    for walk in walks:
        height, width = first_frame(walk).shape[:2]
        above = rows_above_ground(Reconstruction.beside(walk), width, height)
        # Cutting only from the bottom leaves every pixel where the cameras put it.
        scores[walk] = measure(walk, copy(walk, f"crop={width}:{above}:0:0"), tracks)
        kept[walk.stem] = f"{above} of {height}"
    rows = []
    for name, s in with_total(scores).items():
        shares = [share(s[key], s["counted"]) for key in ("reported_windfalls", "windfall")]
        rows.append([name, kept.get(name, ""), s["counted"], s["reported_windfalls"], *shares])
    header = ["Walk", "Pixel rows kept", "Count", "`windfalls`", "As a share of the count", "Counted on the ground"]
    table("Walks with the near row's ground cropped away", header, rows)
