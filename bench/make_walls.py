"""Rebuilds the 21 whole-tree photos that the test flights are filmed from. The detector was trained on other rows."""

import argparse
import re
from pathlib import Path

import cv2

from stitch_lathort import save, stitch, tiles_by_photo
from wall import read_picture

TEST_ROWS = re.compile(r"17kv[37]r")
SCALE = 0.75
JPEG_QUALITY = 85
PHOTOS = {
    "bbch76": """
        DSC_1334_17kv3r34k DSC_1335_17kv3r35k DSC_1338_17kv3r38k DSC_1339_17kv3r39k DSC_1341_17kv3r41k
        DSC_1344_17kv3r44k DSC_1345_17kv3r45k DSC_1346_17kv3r46k DSC_1347_17kv3r47k
    """,
    "bbch81": """
        DSC_1082_17kv3r10k DSC_1084_17kv3r12k DSC_1140_17kv7r4k DSC_1154_17kv7r18k DSC_1157_17kv7r21k
        DSC_1160_17kv7r24k DSC_1161_17kv7r25k DSC_1162_17kv7r26k DSC_1164_17kv7r28k DSC_1165_17kv7r29k
        DSC_1166_17kv7r30k DSC_1167_17kv7r31k
    """,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for source in PHOTOS:
        parser.add_argument(source, type=Path, help=f"the data/ folder of Apple{source.upper()}")
    parser.add_argument("out", type=Path)
    parser.add_argument("--others", action="store_true", help="the rest of the same rows instead, with more gaps")
    args = parser.parse_args()
    for source, names in PHOTOS.items():
        folder = getattr(args, source)
        photos = tiles_by_photo(folder)
        others = [name for name in photos if TEST_ROWS.search(name) and name not in names.split()]
        for name in others if args.others else names.split():
            if name not in photos or not (stitched := stitch(photos[name], folder / "labels")):
                raise SystemExit(f"{folder}/images lacks the tiles of {name}")
            # Reducing the saved JPEG, not the canvas, gives the very photos that the published figures rest on.
            whole = read_picture(save(args.out, f"{source}_{name}", *stitched))
            picture = cv2.resize(whole, None, fx=SCALE, fy=SCALE, interpolation=cv2.INTER_AREA)
            save(args.out, f"{source}_{name}", picture, stitched[1], JPEG_QUALITY)
