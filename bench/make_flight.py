"""Films a row of real, labelled orchard photos with a virtual drone, so that every fruit's identity is known.

Writes OUT.mp4, a DJI-style OUT.SRT, OUT.gt.txt (MOTChallenge) and, last, OUT.truth.json. The photos are real and their
labels are people's; the camera's motion, the canopy's depth and the shoots that pass in front are synthetic.
"""

import argparse
import json
import subprocess
from datetime import datetime
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from camera import PATHS, Camera, fly, focal_px, sway
from earth import BEARING_DEGREES, ROW_SPACING_M, cue, position
from wall import Array, Wall, build_wall

HEADLAND_M = 2.2  # a whole pass starts and ends with no fruit in view
CAMERA_HEIGHT_M = 1.7


def plan(args: argparse.Namespace, wall: Wall, width: int) -> tuple[list[Camera], Array, Array]:
    """Each frame's camera, exposure, and GPS error along and across the row."""
    rng = np.random.default_rng([args.seed, args.take])
    start, end = ({0: -HEADLAND_M, 1: wall.length_m + HEADLAND_M}.get(s, s * wall.length_m) for s in args.stretch)
    along = fly(args.path, start, end, args.fps)
    rough = 2.0 if args.path in ("wander", "hover") else 1.0
    sizes = (0.03 * rough, 0.04 * rough, 0.1 * rough, 0.012 * rough, 0.12, args.gps, args.gps)
    x, y, back, roll, light, *drift = (sway(len(along), args.fps, size, rng) for size in sizes)
    poses = zip(along + x, y, args.distance + back, roll, strict=True)
    gps_error = np.transpose([d[0] * 0.7 + d * 0.3 for d in drift])
    return [Camera(width, args.height, *pose) for pose in poses], 1 + light, gps_error


def telemetry(args: argparse.Namespace, wall: Wall, cameras: list[Camera], gps_error: Array) -> str:
    right = args.side == "right"
    yaw = (BEARING_DEGREES + (-90 if right else 90) + 180) % 360 - 180
    cues = []
    for i, camera in enumerate(cameras):
        along = camera.x if right else wall.length_m - camera.x
        across = (args.row - 1) * ROW_SPACING_M + (camera.back_m if right else -camera.back_m)
        place = position(along + gps_error[i, 0], across + gps_error[i, 1])
        cues.append(cue(i, args.fps, args.began, place, CAMERA_HEIGHT_M - camera.y, yaw))
    return "".join(cues)


def film(args: argparse.Namespace) -> dict[str, Any]:
    width = 2 * round(args.height * 8 / 9)
    wall = build_wall(args.photos, args.count, 1.15 * focal_px(width) / args.distance, args.shoots, args.seed)
    cameras, light, gps_error = plan(args, wall, width)
    ffmpeg = (
        f"ffmpeg -v error -y -f rawvideo -pix_fmt bgr24 -s {width}x{args.height} -r {args.fps} -i - "
        f"-c:v libx264 -preset veryfast -b:v {args.mbits}M -g {round(args.fps)} -bf 0 -pix_fmt yuv420p"
    )
    rows, seen = [], set()
    with subprocess.Popen([*ffmpeg.split(), args.out], stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for i, camera in enumerate(cameras):
            frame = camera.render(wall)
            cover = camera.draw_shoots(frame, wall)
            frame = camera.blur(frame, camera.x - cameras[max(i - 1, 0)].x, args.fps)
            encoder.stdin.write(cv2.convertScaleAbs(frame, alpha=light[i]).data)
            for fruit, box, visible in camera.boxes(wall, cover):
                seen.add(fruit)
                from_one = np.add(box, (1, 1, 0, 0))  # as MOTChallenge counts pixels
                rows.append(f"{i + 1},{fruit},{','.join(f'{px:.1f}' for px in from_one)},1,1,{visible:.2f}\n")
    if encoder.returncode:
        raise SystemExit("ffmpeg failed")

    centres = (wall.fruit[:, 0] + wall.fruit[:, 2]) / 2
    along = centres if args.side == "right" else wall.length_m - centres
    truth = {
        "count": len(seen),
        "frames": len(cameras),
        "row": args.row,
        "side": args.side,
        "row_length_m": round(wall.length_m, 2),
        "fruit_along_row_m": {fruit: round(along[fruit - 1], 2) for fruit in sorted(seen)},
    }
    args.out.with_suffix(".SRT").write_text(telemetry(args, wall, cameras, gps_error))
    args.out.with_suffix(".gt.txt").write_text("".join(rows))
    args.out.with_suffix(".truth.json").write_text(json.dumps(truth))
    return truth


def parse(argv: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("photos", type=Path, help="folder with images/ and labels/")
    add("out", type=Path, help="OUT.mp4")
    add("--path", choices=PATHS, default="steady")
    add("--seed", type=int, default=0, help="picks the photos and the canopy: one seed, one set of fruit")
    add("--take", type=int, default=0, help="picks the wind, light and GPS error")
    add("--count", type=int, default=4, help="photos in the row, 2.9 m each")
    add("--stretch", type=float, nargs=2, default=(0, 1), help="part of the row to fly, from and to")
    add("--height", type=int, default=1080, help="pixels: 720, 1080 or 2160")
    add("--fps", type=float, default=30)
    add("--mbits", type=float, default=8)
    add("--distance", type=float, default=2.5, help="metres from the row")
    add("--shoots", type=float, default=1.5, help="occluding shoots per metre")
    add("--gps", type=float, default=0.6, help="metres of error")
    add("--row", type=int, default=1)
    add("--side", choices=("left", "right"), default="right", help="where the drone is, looking from the row's start")
    add("--began", type=datetime.fromisoformat, default="2026-09-10 10:00:00")
    return parser.parse_args(argv)


if __name__ == "__main__":
    print(film(parse())["count"], "apples")
