"""Training pictures for a detector: crops at many scales, four to a picture, as other cameras would record them."""

import math
from itertools import accumulate
from random import Random

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from .boxes import area, centres, diameters, intersection, sides
from .camera import record
from .photos import Photo

MAX_FRUIT = 256  # a picture; the loss's time grows with it
MOSAIC_SHARE = 0.6  # the rest are one crop, which shows more of a fruit's surroundings
UNCERTAIN_SHARE = 0.4  # of crops hold a fruit of certainty below 1, if any: such labels are few, and the hard ones
AIMED_SHARE = 0.8  # of other crops hold a chosen fruit; the rest fall anywhere, and teach what is not fruit
RECORDED_SHARE = 0.55  # of pictures go through a drone's camera; more costs accuracy on sharp photos
SMALL_BIAS = 1.8  # above 1 favours small fruit, which is the harder kind, and the usual one in video


class Mosaics:
    """Draws pictures of the given side, in which each crop shows its chosen fruit within a range of diameters."""

    def __init__(self, photos: list[Photo], side: int, fruit_pixels: tuple[float, float]):
        self.photos, self.side, self.fruit_pixels = photos, side, fruit_pixels
        self.fruitful = [photo for photo in photos if len(photo.fruit)]
        self.uncertain = [(photo, box) for photo in photos for box in photo.fruit[photo.fruit[:, 4] < 1]]
        self.uncertain_weights = list(accumulate(float(box[4]) ** 2 for _, box in self.uncertain))

    def batch(self, count: int, random: Random) -> tuple[Tensor, Tensor]:
        """[N, 3, side, side] bytes, and [N, G, 5] corners and certainties padded with zeros."""
        pictures, fruit = zip(*(self.picture(random) for _ in range(count)), strict=True)
        padded = torch.zeros(count, 16 * math.ceil(max(1, *map(len, fruit)) / 16), 5)
        for row, some in zip(padded, fruit, strict=True):
            row[: len(some)] = some
        return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2), padded

    def picture(self, random: Random) -> tuple[Image.Image, Tensor]:
        side, tiles = self.side, [(0, 0, self.side, self.side)]
        if random.random() < MOSAIC_SHARE:
            x, y = (round(random.uniform(0.25, 0.75) * side) for _ in range(2))
            tiles = [(0, 0, x, y), (x, 0, side, y), (0, y, x, side), (x, y, side, side)]
        picture, fruit = Image.new("RGB", (side, side)), []
        for left, top, right, bottom in tiles:
            crop, boxes = self.crop((right - left, bottom - top), random)
            picture.paste(crop, (left, top))
            fruit.append(boxes + torch.tensor([left, top, left, top, 0]))
        if random.random() < RECORDED_SHARE:
            picture = record(picture, random)
        return mirror_and_turn(picture, torch.cat(fruit)[:MAX_FRUIT], random)

    def aim(self, random: Random) -> tuple[Photo, Tensor | None]:
        if self.uncertain and random.random() < UNCERTAIN_SHARE:
            return random.choices(self.uncertain, cum_weights=self.uncertain_weights)[0]
        if self.fruitful and random.random() < AIMED_SHARE:
            photo = random.choice(self.fruitful)
            return photo, photo.fruit[random.choices(range(len(photo.fruit)), photo.fruit[:, 4].tolist())[0]]
        return random.choice(self.photos), None

    def crop(self, size: tuple[int, int], random: Random) -> tuple[Image.Image, Tensor]:
        photo, chosen = self.aim(random)
        width, height = photo.picture.size
        smallest, largest = self.fruit_pixels
        shown = smallest * (largest / smallest) ** random.random() ** SMALL_BIAS
        x, y, diameter = random.uniform(0, width), random.uniform(0, height), photo.fruit_pixels or largest / 2
        if chosen is not None:
            x, y = centres(chosen).tolist()
            # A sliver of a hidden fruit says little of the fruit's size.
            diameter = float(diameters(chosen).clamp(diameter / 2, diameter * 2))
        across, down = (shown / diameter * random.uniform(0.9, 1.1) for _ in range(2))
        left = max(0, min(x - random.random() * size[0] / across, width - size[0] / across))
        top = max(0, min(y - random.random() * size[1] / down, height - size[1] / down))

        whole = (photo.fruit[:, :4] - torch.tensor([left, top] * 2)) * torch.tensor([across, down] * 2)
        boxes = intersection(whole, torch.tensor([0.0, 0.0, *size]))
        # Fruit fades out below the range, where it is a mere blob that would teach false detections.
        certainty = photo.fruit[:, 4] * (3 * diameters(whole) / smallest - 1).clamp(0, 1)
        visible = (certainty > 0) & (sides(boxes) > 2).all(1) & (area(boxes) > area(whole) / 4)
        return photo.crop(left, top, (across, down), size), torch.cat([boxes, certainty[:, None]], 1)[visible]


def mirror_and_turn(picture: Image.Image, fruit: Tensor, random: Random) -> tuple[Image.Image, Tensor]:
    x1, y1, x2, y2, certainty = fruit.unbind(1)
    side = picture.width
    if random.random() < 0.5:
        picture, x1, x2 = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT), side - x2, side - x1
    if random.random() < 0.15:
        picture, y1, y2 = picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM), side - y2, side - y1
    if random.random() < 0.15:
        picture, x1, y1, x2, y2 = picture.transpose(Image.Transpose.TRANSPOSE), y1, x1, y2, x2
    return picture, torch.stack([x1, y1, x2, y2, certainty], 1)
