"""Counts a flight the way most people do today: Ultralytics' track(), then the number of distinct identities.

Run it through bench/peer. It prints one line of JSON. Loading Python and the model is left out of the time.
"""

import argparse
import json
import time
from collections import Counter

import numpy as np
from ultralytics import YOLO

LASTING_FRAMES = 10  # the usual remedy for an overcount is to drop identities that are seen less than this


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("video")
    parser.add_argument("--tracker", default="botsort.yaml", choices=("botsort.yaml", "bytetrack.yaml"))
    parser.add_argument("--size", type=int, default=960, help="the picture's width in the network")
    parser.add_argument("--stride", type=int, default=1, help="detect on one frame in so many")
    args = parser.parse_args()

    model = YOLO(args.model, task="detect")
    options = {"imgsz": args.size, "iou": 0.5, "max_det": 1000}
    model.predict(np.zeros((1080, 1920, 3), np.uint8), **options)
    observations: Counter[int] = Counter()
    began = time.perf_counter()
    for result in model.track(args.video, stream=True, tracker=args.tracker, vid_stride=args.stride, **options):
        if result.boxes.id is not None:
            observations.update(result.boxes.id.int().tolist())
    seconds = time.perf_counter() - began
    lasting = sum(n * args.stride >= LASTING_FRAMES for n in observations.values())
    print(json.dumps({"identities": len(observations), "lasting": lasting, "seconds": seconds}))


if __name__ == "__main__":
    main()
