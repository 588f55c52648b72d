"""Decoded photos to cut crops from."""

import tempfile
from dataclasses import dataclass

import numpy as np
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from .boxes import diameters
from .dataset import Example

GREY = 114  # what lies outside a photo, here and in detect/inference
LARGEST_FRUIT_PIXELS = 110  # no crop shows a photo's typical fruit larger, so no photo is kept larger


@dataclass(frozen=True)
class Photo:
    picture: Image.Image
    fruit: Tensor  # rows of x1, y1, x2, y2 in pixels, and certainty
    fruit_pixels: float  # median diameter; 0 without fruit

    def crop(self, left: float, top: float, zoom: tuple[float, float], size: tuple[int, int]) -> Image.Image:
        """A picture of the given width and height whose corner is at left, top, which must be inside the photo."""
        width, height = self.picture.size
        right, bottom = min(left + size[0] / zoom[0], width), min(top + size[1] / zoom[1], height)
        filled = max(1, round((right - left) * zoom[0])), max(1, round((bottom - top) * zoom[1]))
        picture = Image.new("RGB", size, (GREY,) * 3)
        part = (left, top, right, bottom)
        picture.paste(self.picture.resize(filled, Image.Resampling.BILINEAR, part, reducing_gap=1))
        return picture


def median_diameter(fruit: Tensor) -> float:
    return float(diameters(fruit).median()) if len(fruit) else 0.0


def decode(examples: list[Example]) -> list[Photo]:
    """Decodes each photo once into a temporary file, so that a data set need not fit in memory."""
    places = []
    with tempfile.TemporaryFile() as file:
        for example in tqdm(examples, "reading photos", leave=False, disable=None):
            picture = example.open()
            picture = picture.reduce(
                max(1, int(median_diameter(example.fruit_in(picture.size)) / LARGEST_FRUIT_PIXELS))
            )
            places.append((file.tell(), picture.size, example.fruit_in(picture.size)))
            file.write(picture.tobytes("raw", "RGBX"))  # the one layout of colours that Pillow reads in place
        file.flush()
        stored = np.memmap(file, np.uint8, "r")
    return [
        Photo(Image.frombuffer("RGBX", size, stored[at:], "raw", "RGBX", 0, 1), fruit, median_diameter(fruit))
        for at, size, fruit in places
    ]
