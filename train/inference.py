"""Runs a detector on a photo, as detect/yolo does."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor, nn

from .boxes import area, centres, corners, intersection, suppress
from .errors import InputError
from .photos import GREY

STRIDE = 32  # what the sides of a network's input must be multiples of
MAX_TILE = 1536  # bounds the network's memory
TILE_MARGIN = 64  # lets a tile see whole the fruit that are centred in it
MIN_SCORE = 0.005  # low enough to trace the whole curve of precision against recall

Network = Callable[[Tensor], Tensor]


class Exported(nn.Module):
    """Gives a detector the output of YOLOv8 and later: [N, 5, candidates] of centre x, y, width, height and score."""

    def __init__(self, detector: nn.Module):
        super().__init__()
        self.detector = detector

    def forward(self, images: Tensor) -> Tensor:
        low, high, logit = self.detector(images).split([2, 2, 1], 1)
        return torch.cat([(low + high) / 2, high - low, logit.sigmoid()], 1)


def from_torch(detector: nn.Module) -> Network:
    exported, device = Exported(detector).eval(), next(detector.parameters()).device
    return torch.no_grad()(lambda images: exported(images.to(device)).cpu())


def session_of(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # On x86 without VNNI the fastest int8 instruction saturates.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def from_onnx(path: Path) -> Network:
    model = path.read_bytes()
    try:
        session = session_of(model)
    except Exception as error:  # ONNX Runtime's exceptions share no other base
        raise InputError(f"{path}: not an ONNX model: {error}") from None
    name = session.get_inputs()[0].name
    return lambda images: torch.from_numpy(session.run(None, {name: images.contiguous().numpy()})[0])


def as_input(picture: Image.Image) -> Tensor:
    pixels = torch.from_numpy(np.array(picture)).permute(2, 0, 1)[None].contiguous() / 255
    return F.pad(pixels, (0, -picture.width % STRIDE, 0, -picture.height % STRIDE), value=GREY / 255)


def spans(side: int) -> Iterator[tuple[int, int]]:
    count = -(-side // MAX_TILE)
    return ((side * i // count, side * (i + 1) // count) for i in range(count))


def detect(network: Network, photo: Image.Image, zoom: float = 1, min_score: float = MIN_SCORE) -> Tensor:
    """Rows of x1, y1, x2, y2 in the photo's pixels, and score; best first."""
    width, height = (max(1, round(side * zoom)) for side in photo.size)
    picture, detections = photo.resize((width, height), Image.Resampling.BILINEAR), []
    for top, bottom in spans(height):
        for left, right in spans(width):
            x, y = max(0, left - TILE_MARGIN), max(0, top - TILE_MARGIN)
            tile = x, y, min(width, right + TILE_MARGIN), min(height, bottom + TILE_MARGIN)
            rows = network(as_input(picture.crop(tile)))[0].T
            rows = rows[rows[:, 4] > min_score]
            boxes = intersection(corners(rows[:, :2] + torch.tensor([x, y]), rows[:, 2:4]), torch.tensor(tile))
            inside = (centres(boxes) >= torch.tensor([left, top])) & (centres(boxes) <= torch.tensor([right, bottom]))
            detections.append(torch.cat([boxes, rows[:, 4:]], 1)[inside.all(1) & (area(boxes) > 0)])
    return suppress(torch.cat(detections)) * torch.tensor([photo.width / width, photo.height / height] * 2 + [1])
