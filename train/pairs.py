"""Training pairs for the embedder, which needs no identity labels: two augmented views of each labelled fruit."""

from random import Random

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .augment import augment, uniform
from .boxes import centres, diameters, sides
from .networks.embedder import CROP_DIAMETERS, CROP_PIXELS
from .photos import Photo

FRUIT_A_PHOTO = 16  # neighbours are the look-alikes that a tracker meets
SMALLEST_PIXELS = 6
MARGIN = 1.5  # a patch's side in crops, which leaves a view room to move
PATCH_PIXELS = round(2 * MARGIN * CROP_PIXELS)
LIGHT_STRENGTH = 0.45  # frames of one flight differ less than orchards do


def patches(photos: list[Photo], count: int, random: Random) -> tuple[Tensor]:
    """[N, 3, side, side] bytes around some fruit of each of count photos."""
    cut = []
    with_fruit = [photo for photo in photos if len(photo.fruit)]
    for photo in random.sample(with_fruit, min(count, len(with_fruit))):
        large = photo.fruit[sides(photo.fruit).amin(1) > SMALLEST_PIXELS]
        fruit = list(large if len(large) else photo.fruit)
        for box in random.sample(fruit, min(FRUIT_A_PHOTO, len(fruit))):
            side = MARGIN * CROP_DIAMETERS * float(diameters(box))
            left, top = (centres(box) - side / 2).clamp(min=0).tolist()
            cut.append(np.asarray(photo.crop(left, top, (PATCH_PIXELS / side,) * 2, (PATCH_PIXELS,) * 2)))
    return (torch.from_numpy(np.stack(cut)).permute(0, 3, 1, 2),)


def view(patch: Tensor) -> Tensor:
    """Crops as another frame might show them: a loose box, some roll, parallax around the fruit, a passing leaf."""
    n, device = len(patch), patch.device
    at = (torch.arange(2 * CROP_PIXELS, device=device) + 0.5) / CROP_PIXELS - 1
    grid = torch.stack(torch.meshgrid(at, at, indexing="xy"))
    depth = F.interpolate(torch.randn(n, 1, 5, 5, device=device), size=2 * CROP_PIXELS, mode="bicubic")
    parallax = depth * 0.1 * torch.randn(n, 2, 1, 1, device=device) * (torch.hypot(*grid) * 4 - 1.2).clamp(0, 1)
    roll = uniform(-0.2, 0.2, n, 1, 1, 1, like=patch) * torch.stack([-grid[1], grid[0]])
    stretch = uniform(0.85, 1.18, n, 1, 1, 1, like=patch) * uniform(0.93, 1.07, n, 2, 1, 1, like=patch)
    position = ((grid + roll + parallax) * stretch + 0.07 * torch.randn(n, 2, 1, 1, device=device)) / MARGIN
    crop = F.grid_sample(patch / 255, position.permute(0, 2, 3, 1), padding_mode="border", align_corners=False)
    crop = F.avg_pool2d(crop, 2)
    leaf = F.interpolate(torch.randn(n, 1, 4, 4, device=device), size=CROP_PIXELS, mode="bicubic") > 0.8
    leaf &= uniform(0, 1, n, 1, 1, 1, like=patch) < 0.5
    return augment(torch.where(leaf, crop[torch.randperm(n, device=device)].flip(2), crop), LIGHT_STRENGTH)
