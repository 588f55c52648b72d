"""Lays stitched LatHort photos out for training, without the orchard rows that are kept for testing."""

import re
import shutil
from pathlib import Path

import torch
from tqdm import tqdm

from .checkpoint import MODELS
from .compare import Row
from .dataset import read_dataset
from .distant import with_distant
from .inference import from_onnx
from .labels import write_labels

# Neighbouring photos show the same trees, so whole rows are set apart.
TEST_ROWS = re.compile(r"17kv(3|7|8|11)r")
VALIDATION_ROWS = re.compile(r"17kv(2|9)r")
# For each source: every how many photos get their distant fruit labelled, and whether with a closer look. The rows
# behind show best where the fruit is ripe.
SOURCES = {"bbch81": (1, True), "bbch76": (3, False), "pear640": (4, False)}


def build(stitched: Path, out: Path, distant: bool) -> list[Row]:
    teacher, rows = from_onnx(MODELS / "scout-int8.onnx"), list[Row]()
    for source, (every, closer) in SOURCES.items():
        examples = [e for e in read_dataset(stitched / source).examples if not TEST_ROWS.search(e.photo.stem)]
        examples, labelled, added = examples[:: every if distant else 1], 0, 0
        for example in tqdm(examples, source, disable=None):
            fruit = example.fruit
            if distant:
                photo = example.open()
                fruit = with_distant(teacher, photo, example.fruit_in(photo.size), closer)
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
