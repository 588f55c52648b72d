"""Lays stitched LatHort photos out for training, without the orchard rows that are kept for testing."""

import re
import shutil
from itertools import batched
from pathlib import Path

import torch
from PIL import Image
from tqdm import tqdm

from .checkpoint import MODELS
from .dataset import read_dataset
from .errors import InputError
from .inference import from_onnx
from .labels import write_labels
from .pseudo_labels import with_distant
from .tables import Row

# Neighbouring photos show the same trees, so whole rows are set apart.
TEST_ROWS = re.compile(r"17kv(3|7|8|11)r")
VALIDATION_ROWS = re.compile(r"17kv(2|9)r")
# For each source: every how many photos get their distant fruit labelled, and whether it is ripe.
SOURCES = {"bbch81": (1, True), "bbch76": (3, False), "pear640": (4, False)}
# LatHort's photos show next to no soil, whose patches among leaves pass for dull fruit. DeepWeeds shows little else.
GROUND_SHEETS, SHEET_TILES, TILE_PIXELS = 60, 3, 256


def add_ground(weeds: Path, out: Path) -> Row:
    """Pastes evenly spaced DeepWeeds photos into sheets that are large enough to crop from."""
    photos, wanted = sorted(weeds.glob("*.jpg")), GROUND_SHEETS * SHEET_TILES**2
    if len(photos) < wanted:
        raise InputError(f"{weeds}: needs {wanted} of DeepWeeds' photos, and holds {len(photos)}")
    (out / "train/images").mkdir(parents=True, exist_ok=True)
    for number, some in enumerate(batched(photos[:: len(photos) // wanted][:wanted], SHEET_TILES**2)):
        sheet = Image.new("RGB", (SHEET_TILES * TILE_PIXELS,) * 2)
        for i, path in enumerate(some):
            sheet.paste(Image.open(path), (i % SHEET_TILES * TILE_PIXELS, i // SHEET_TILES * TILE_PIXELS))
        sheet.save(out / f"train/images/ground-{number}.jpg", quality=95)
    return {"source": "ground", "photos": GROUND_SHEETS}


def build(stitched: Path, out: Path, distant: bool) -> list[Row]:
    teacher, rows = from_onnx(MODELS / "scout-int8.onnx"), list[Row]()
    for source, (every, ripe) in SOURCES.items():
        examples = [e for e in read_dataset(stitched / source).examples if not TEST_ROWS.search(e.photo.stem)]
        examples, labelled, added = examples[:: every if distant else 1], 0, 0
        for example in tqdm(examples, source, disable=None):
            fruit = example.fruit
            if distant:
                photo = example.open()
                fruit = with_distant(teacher, photo, example.fruit_in(photo.size), ripe)
                fruit = fruit / torch.tensor([*photo.size, *photo.size, 1])
            split = out / ("val" if VALIDATION_ROWS.search(example.photo.stem) else "train")
            for folder in ("images", "labels"):
                (split / folder).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(example.photo, split / "images" / f"{source}-{example.photo.name}")
            write_labels(split / "labels" / f"{source}-{example.photo.stem}.txt", fruit)
            labelled, added = labelled + len(example.fruit), added + len(fruit) - len(example.fruit)
        rows.append({"source": source, "photos": len(examples), "labelled": labelled, "model_labelled": added})
    (out / "classes.txt").write_text("apple\n")
    return rows
