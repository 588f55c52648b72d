"""YOLO label files, and the names of their classes."""

import math
import re
from pathlib import Path

import torch
import yaml
from torch import Tensor

from .boxes import corners, intersection, sides
from .errors import InputError

MAX_BYTES = 16 << 20  # some 400,000 boxes
NUMBER = re.compile(r"(?<![\w:/-])\d+(?:\.\d+)?(?![\w:/-])")  # not part of a name or a date
SLACK = 0.5  # of the photo: labelling tools let a box hang over the edge


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES >> 20} MB, which is too large for labels")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def parse_row(line: str) -> list[float]:
    """Class, centre x, centre y, width, height and certainty. An outline, as Roboflow writes, gives its bounds."""
    # Commas separate the numbers only where nothing else does; otherwise they are decimal commas.
    fields = re.split(r"[\s;|]+", re.sub(r",\s+", " ", line).strip(" \t;|,"))
    fields = fields[0].split(",") if len(fields) == 1 else fields
    try:
        kind, *values = (float(field.strip('"').replace(",", ".")) for field in fields)
    except ValueError:
        raise InputError(f"expected numbers, not {line[:60]!r}") from None
    if not all(map(math.isfinite, values)) or kind < 0 or not kind.is_integer():
        raise InputError(f"expected a class number and a box, not {line[:60]!r}")
    if len(values) >= 6 and len(values) % 2 == 0:
        xs, ys = values[::2], values[1::2]
        values = [(min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, max(xs) - min(xs), max(ys) - min(ys)]
    if len(values) not in (4, 5):
        raise InputError(f"needs class, centre x, centre y, width and height, but has {len(fields)} columns")
    x, y, width, height, certainty = [*values, 1.0][:5]
    if min(x + SLACK, y + SLACK, width, height) < 0 or max(x, y, width, height) > 1 + SLACK:
        raise InputError("the box must be in shares of the photo, from 0 to 1, not in pixels")
    if not 0 <= certainty <= 1:
        raise InputError(f"a sixth column is a certainty from 0 to 1, not {certainty:g}")
    return [kind, x, y, width, height, certainty]


def read_labels(path: Path, classes: frozenset[int] | None = None) -> Tensor:
    """Rows of x1, y1, x2, y2 in shares of the photo, and certainty. As in YOLO, no file means no fruit."""
    rows: list[list[float]] = []
    for number, line in enumerate(read_text(path).splitlines() if path.exists() else [], 1):
        is_title = not rows and re.match(r"\W*[^\W\d]", line) and len(NUMBER.findall(line)) < 4
        if not line.strip(" \t,;|") or line.lstrip().startswith("#") or is_title:
            continue
        try:
            rows.append(parse_row(line))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    table = torch.tensor([row[1:] for row in rows if classes is None or row[0] in classes]).reshape(-1, 5)
    boxes = intersection(corners(table[:, :2], table[:, 2:4]), torch.tensor([0.0, 0.0, 1.0, 1.0]))
    return torch.cat([boxes, table[:, 4:]], 1)[(sides(boxes) > 0).all(1) & (table[:, 4] > 0)]


def write_labels(path: Path, fruit: Tensor) -> None:
    """The inverse of read_labels."""
    lines = []
    for x1, y1, x2, y2, certainty in fruit.tolist():
        sixth = f" {certainty:.2f}" if certainty < 1 else ""
        lines.append(f"0 {(x1 + x2) / 2:.5f} {(y1 + y2) / 2:.5f} {x2 - x1:.5f} {y2 - y1:.5f}{sixth}\n")
    path.write_text("".join(lines))


def class_names(folder: Path) -> dict[int, str]:
    """From Roboflow's data.yaml or LabelImg's classes.txt; empty if there is neither."""
    for path in sorted(folder.glob("*.y*ml")):
        try:
            settings = yaml.safe_load(read_text(path))
        except yaml.YAMLError as error:
            raise InputError(f"{path}: {error}") from None
        match settings:
            case {"names": list(names)}:
                return {number: str(name) for number, name in enumerate(names)}
            case {"names": dict(names)} if all(str(number).isdecimal() for number in names):
                return {int(number): str(name) for number, name in names.items()}
    for path in sorted(folder.rglob("classes.txt")):
        return dict(enumerate(line.strip() for line in read_text(path).splitlines() if line.strip()))
    return {}


def choose_classes(names: dict[int, str], wanted: list[str]) -> frozenset[int] | None:
    """The classes that are fruit, from names or numbers. None stands for all."""
    numbers = {name.casefold(): number for number, name in names.items()}
    for name in wanted:
        if name.casefold() not in numbers and not name.isdecimal():
            known = ", ".join(names.values()) or "unnamed, so give numbers"
            raise InputError(f"no class {name!r}: the classes are {known}")
    return frozenset(numbers[n.casefold()] if n.casefold() in numbers else int(n) for n in wanted) or None
