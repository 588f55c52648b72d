"""Scores a count of a real walk along a row against the walk's 3D reconstruction, and prints the score as JSON.

Each identity is triangulated with the cameras in WALK.json. Places are metres: x along the row, y towards it, z up.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wall import Array

GROUND_M = 0.15  # a windfall's greatest height
BEHIND_M = 1.5  # how far past the row's middle the next one begins
# Median reprojection errors, in box sizes: to be a reference fruit, and to be any one point.
REFERENCE_ERROR, POINT_ERROR = 0.35, 0.5
KINDS = ("windfall", "behind", "not_one_point", "seen_once", "twice", "on_tree")


@dataclass(frozen=True)
class Reconstruction:
    cameras: Array  # a 3x4 projection matrix for each frame
    fruit: Array  # the reference: x, y, z
    row_m: float  # y of the row's middle

    @staticmethod
    def beside(video: Path) -> "Reconstruction":
        scene = json.loads(video.with_suffix(".json").read_text())
        return Reconstruction(np.array(scene["cameras"]), np.array(scene["fruit"])[:, :3], scene["row_m"])


def triangulate(cameras: Array, centres: Array) -> Array:
    rows = np.concatenate([centres[:, [axis]] * cameras[:, 2] - cameras[:, axis] for axis in (0, 1)])
    point: Array = np.linalg.lstsq(rows[:, :3], -rows[:, 3], rcond=None)[0]
    return point


def classify(scene: Reconstruction, track: Array) -> str | int:
    """What one identity's MOTChallenge rows show: the index of a reference fruit, or else one of KINDS."""
    if len(track) == 1:
        return "seen_once"
    cameras = scene.cameras[track[:, 0].astype(int) - 1]
    centres, sizes = track[:, 2:4] - 1 + track[:, 4:6] / 2, track[:, 4:6].max(1)  # the rows count pixels from 1

    def error(point: Array) -> float:
        seen = cameras @ np.append(point, 1)
        return float(np.median(np.linalg.norm(seen[:, :2] / seen[:, 2:] - centres, axis=1) / sizes))

    errors = [error(fruit) for fruit in scene.fruit]
    if min(errors) < REFERENCE_ERROR:
        return int(np.argmin(errors))
    point = triangulate(cameras, centres)
    if error(point) > POINT_ERROR:
        return "not_one_point"
    if point[1] > scene.row_m + BEHIND_M:
        return "behind"
    return "windfall" if point[2] < GROUND_M else "on_tree"


def score(video: Path, tracks: Path) -> dict[str, int]:
    """How many identities there are of each of KINDS, and how many reference fruit they find."""
    scene = Reconstruction.beside(video)
    boxes = np.array([row.split(",")[:6] for row in tracks.read_text().split()], float).reshape(-1, 6)
    identities = np.unique(boxes[:, 1])
    kinds, found = dict.fromkeys(KINDS, 0), set[int]()
    for identity in identities:
        kind = classify(scene, boxes[boxes[:, 1] == identity])
        if isinstance(kind, int):
            kinds["twice" if kind in found else "on_tree"] += 1
            found.add(kind)
        else:
            kinds[kind] += 1
    return {"counted": len(identities), **kinds, "reference": len(scene.fruit), "reference_found": len(found)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, help="WALK.mp4, with WALK.json beside it")
    parser.add_argument("tracks", type=Path, help="what `bushel count WALK.mp4 --tracks` wrote")
    args = parser.parse_args()
    print(json.dumps(score(args.video, args.tracks)))
