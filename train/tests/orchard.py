"""Drawn orchards, for tests that must run without photos."""

from random import Random

import numpy as np
import torch
from PIL import Image, ImageDraw

from train.labels import write_labels


def draw(seed, size=(192, 160), colour=(215, 45, 50), count=5):
    """Shaded spheres among leaves, and their corners and certainties in pixels."""
    random = Random(seed)
    picture = Image.new("RGB", size, (30, 55, 25))
    pen = ImageDraw.Draw(picture)
    for _ in range(size[0] * size[1] // 120):
        x, y, light = random.uniform(-9, size[0]), random.uniform(-9, size[1]), random.uniform(0.4, 1.4)
        leaf = [(x, y), (x + random.uniform(8, 22), y + random.uniform(-6, 9)), (x + 9, y + random.uniform(8, 18))]
        pen.polygon(leaf, tuple(round(light * c) for c in (75, 125, 50)))
    pixels, fruit = np.array(picture, float), []
    rows, columns = np.mgrid[: size[1], : size[0]] + 0.5
    cells = [(x, y) for x in range(24, size[0] - 20, 40) for y in range(24, size[1] - 20, 40)]
    for x, y in random.sample(cells, count):
        x, y, radius = x + random.uniform(-4, 4), y + random.uniform(-4, 4), random.uniform(10, 14)
        inside = (radius - np.hypot(columns - x, rows - y)).clip(0, 1)[..., None]
        off_light = np.hypot(columns - x + radius / 3, rows - y + radius / 3)[..., None] / radius
        pixels += inside * (np.array(colour) * (1.1 - 0.45 * off_light**2) + 110 * np.exp(-16 * off_light**2) - pixels)
        fruit.append([x - radius - 1, y - radius - 1, x + radius + 1, y + radius + 1, 1])
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), torch.tensor(fruit).reshape(-1, 5)


def write(folder, photos, images="images", labels="labels", **options):
    for name in (images, labels):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for seed in photos:
        picture, fruit = draw(seed, **options)
        picture.save(folder / images / f"tree{seed}.png")
        write_labels(folder / labels / f"tree{seed}.txt", fruit / torch.tensor([*picture.size, *picture.size, 1]))
    return folder
