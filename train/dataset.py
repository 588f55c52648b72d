"""Finds the labelled photos of a YOLO-format folder, and splits them so that no tree is on both sides."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps
from torch import Tensor

from .errors import InputError
from .labels import choose_classes, class_names, read_labels

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
SPLITS = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
HELD_OUT_FOLDS = 5  # one of these validates a folder that has no split
ROBOFLOW_COPY = re.compile(r"\.rf\.[0-9a-f]+$")  # ends the name of each altered copy of a photo


@dataclass(frozen=True, eq=False)
class Example:
    photo: Path
    labels: Path
    split: str  # train, val, test, or empty
    fruit: Tensor  # rows of x1, y1, x2, y2 in shares of the photo, and certainty

    def open(self) -> Image.Image:
        """The photo upright, as labelling tools show it."""
        try:
            with Image.open(self.photo) as stored:
                return ImageOps.exif_transpose(stored).convert("RGB")
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{self.photo}: cannot read the photo: {error}") from None

    def fruit_in(self, size: tuple[int, int]) -> Tensor:
        """The fruit in the pixels of a picture of this width and height."""
        return self.fruit * self.fruit.new_tensor([*size, *size, 1])


@dataclass(frozen=True)
class Dataset:
    examples: list[Example]
    classes: list[str]  # the names of what counts as fruit


def read_dataset(folder: Path, wanted_classes: list[str] | None = None) -> Dataset:
    """Labels lie beside their photos, or under labels/ where the photos are under images/."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    names = class_names(folder)
    classes = choose_classes(names, wanted_classes or [])
    walk = folder.walk(follow_symlinks=True)
    files = sorted((parent / name).relative_to(folder) for parent, _, children in walk for name in children)
    files = [path for path in files if not any(part.startswith((".", "__MACOSX")) for part in path.parts)]
    texts = {str(path).casefold(): path for path in files if path.suffix.lower() == ".txt"}
    examples = []
    for photo in (path for path in files if path.suffix.lower() in PHOTO_SUFFIXES):
        beside = photo.with_suffix(".txt")
        apart = Path(*("labels" if part.lower() == "images" else part for part in beside.parts))
        labels = folder / texts.get(str(apart).casefold(), texts.get(str(beside).casefold(), apart))
        split = next((SPLITS[part.lower()] for part in photo.parts if part.lower() in SPLITS), "")
        examples.append(Example(folder / photo, labels, split, read_labels(labels, classes)))
    if not examples:
        raise InputError(f"{folder}: no photos ({', '.join(PHOTO_SUFFIXES)})")
    if not any(len(example.fruit) for example in examples):
        first = examples[0]
        kind = f" of class {', '.join(wanted_classes)}" if wanted_classes else ""
        raise InputError(f"{folder}: no labelled fruit{kind}; {first.photo} takes YOLO labels from {first.labels}")
    return Dataset(examples, [names.get(number, str(number)) for number in sorted(classes or names)] or ["fruit"])


def folds(examples: list[Example], count: int, pattern: str | None = None) -> list[list[Example]]:
    """Cuts the photos into runs of about equal size, in the order of their names, never through a group.

    Neighbouring photos show the same trees, so a shuffle would leak. A group is the photos in whose paths the pattern
    finds the same text; without a pattern, the copies of one photo.
    """
    groups = defaultdict(list)
    for example in examples:
        groups[group_of(example.photo, pattern)].append(example)
    if not 2 <= count <= len(groups):
        raise InputError(f"cannot make {count} folds: it takes 2 or more, and the photos form {len(groups)} groups")
    cut: list[list[Example]] = [[]]
    placed = 0
    for i, name in enumerate(sorted(groups, key=natural_order)):
        is_full = placed + len(groups[name]) / 2 > len(cut) * len(examples) / count
        if cut[-1] and len(cut) < count and (is_full or len(groups) - i == count - len(cut)):
            cut.append([])
        cut[-1] += groups[name]
        placed += len(groups[name])
    return cut


def group_of(photo: Path, pattern: str | None) -> str:
    if pattern is None:
        return ROBOFLOW_COPY.sub("", photo.stem)
    try:
        found = re.search(pattern, photo.as_posix())
    except re.error as error:
        raise InputError(f"--group {pattern!r} is not a regular expression: {error}") from None
    if found is None:
        raise InputError(f"--group {pattern!r} finds nothing in {photo}")
    return found[0]


def natural_order(name: str) -> list[tuple[int, str]]:
    """Puts tree2 before tree10."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", name)]


def hold_out(examples: list[Example], pattern: str | None = None) -> tuple[list[Example], list[Example]]:
    """Photos to learn from and to validate on: the folder's own splits, or else the last fifth is held out."""
    training = [example for example in examples if example.split in ("train", "")]
    for split in ("val", "test"):
        if training and (validation := [example for example in examples if example.split == split]):
            return training, validation
    pool = training or examples
    groups = len({group_of(example.photo, pattern) for example in pool})
    if groups < 2:
        raise InputError("training needs at least two photos, or two groups of them: one to learn and one to validate")
    cut = folds(pool, min(groups, HELD_OUT_FOLDS), pattern)
    validation = next((fold for fold in reversed(cut) if any(len(example.fruit) for example in fold)), cut[-1])
    return [example for fold in cut if fold is not validation for example in fold], validation
