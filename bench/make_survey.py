"""Films a four-row block the way a fleet would, with known totals.

Rows 1 to 3 are flown on both sides and row 4 not at all. Two drones overlap on one side of row 2, and its other side
is flown twice. Writes the flights, orchard.geojson, hand-counts.csv and truth.json. The hand counts are synthetic:
the fruit that both sides show, times 1.3 for what neither does.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from earth import ROW_SPACING_M, position
from make_flight import film, parse

ROWS = 4
HIDDEN = 1.3
PASSES = (  # row, side, stretch, minutes after ten
    (1, "right", (0, 1), 0),
    (1, "left", (1, 0), 2),
    (2, "right", (0, 0.6), 4),
    (2, "right", (1, 0.45), 4),
    (2, "left", (0, 1), 6),
    (3, "right", (1, 0), 8),
    (3, "left", (0, 1), 10),
    (2, "left", (1, 0), 35),
)
PANELS = ((1, 1, 6), (2, 5, 10), (3, 1, 6), (3, 6, 11))  # row, from and to in metres


def orchard(length_m: float) -> dict[str, Any]:
    def feature(kind: str, coordinates: object, **properties: object) -> dict[str, Any]:
        return {"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}}

    def line(*points: tuple[float, float]) -> list[list[float]]:
        return [[round(degrees, 8) for degrees in position(*point)[::-1]] for point in points]

    left, right = -ROW_SPACING_M / 2, (ROWS - 0.5) * ROW_SPACING_M
    ring = line((0, left), (0, right), (length_m, right), (length_m, left), (0, left))
    features = [feature("Polygon", [ring], name="North", cultivar="Gala")]
    for i in range(ROWS):
        ends = line((0, i * ROW_SPACING_M), (length_m, i * ROW_SPACING_M))
        features.append(feature("LineString", ends, block="North", row=i + 1, tree_spacing_m=1.0))
    return {"type": "FeatureCollection", "name": "Test orchard", "features": features}


def survey(photos: Path, out: Path, seed: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    sides: dict[tuple[int, str], dict[int, float]] = {}
    sum_of_flights = 0
    for take, (row, side, (start, end), minute) in enumerate(PASSES):
        options = (
            f"--path fast --seed {seed + 2 * row + (side == 'left')} --take {take} --row {row} --side {side} "
            f"--stretch {start} {end} --began 2026-09-10T10:{minute:02}:00"
        )
        truth = film(parse([str(photos), str(out / f"DJI_{take + 1:04}.MP4"), *options.split()]))
        sides.setdefault((row, side), {}).update(truth["fruit_along_row_m"])
        sum_of_flights += truth["count"]

    def on_trees(row: int, low: float, high: float) -> int:
        return round(HIDDEN * sum(low <= at < high for side in ("left", "right") for at in sides[row, side].values()))

    panels = "".join(f"North,{row},{low},{high},{on_trees(row, low, high)}\n" for row, low, high in PANELS)
    (out / "hand-counts.csv").write_text("block,row,from_m,to_m,fruit\n" + panels)
    (out / "orchard.geojson").write_text(json.dumps(orchard(truth["row_length_m"]), indent=1))
    visible = sum(map(len, sides.values()))
    totals = {
        "visible": visible,
        "sum_of_flights": sum_of_flights,
        "coverage": len(sides) / (2 * ROWS),
        "on_flown_rows": round(HIDDEN * visible),
        "sides": {f"{row} {side}": len(fruit) for (row, side), fruit in sides.items()},
    }
    (out / "truth.json").write_text(json.dumps(totals, indent=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="folder with images/ and labels/")
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    survey(args.photos, args.out, args.seed)
