"""PyTorch's half of the agreement with Go: detect/yolo's tests hold Go to the same file.

After a change of weights, `python -m train.tests.test_agreement` writes that file again.
"""

import json

import torch
import torch.nn.functional as F
from PIL import Image

from train.boxes import centres, diameters
from train.checkpoint import MODELS, Checkpoint
from train.inference import as_input, detect, from_torch
from train.networks.embedder import CROP_DIAMETERS, CROP_PIXELS

TESTDATA = MODELS.parent / "detect/yolo/testdata"


@torch.no_grad()
def answers():
    photo = Image.open(TESTDATA / "drawn.png").convert("RGB")
    detections = detect(from_torch(Checkpoint.load(MODELS / "scout.pt").network), photo, min_score=0.3)
    at = (torch.arange(2 * CROP_PIXELS) + 0.5) / (2 * CROP_PIXELS) - 0.5
    grid = torch.stack(torch.meshgrid(at, at, indexing="xy"), -1)
    grid = centres(detections)[:, None, None] + grid * CROP_DIAMETERS * diameters(detections)[:, None, None, None]
    pixels = as_input(photo)[..., : photo.height, : photo.width].expand(len(detections), -1, -1, -1)
    crops = F.grid_sample(pixels, grid / torch.tensor(photo.size) * 2 - 1, padding_mode="border", align_corners=False)
    return torch.cat([detections, Checkpoint.load(MODELS / "embedder.pt").network(F.avg_pool2d(crops, 2))], 1)


def test_pytorch_gives_the_boxes_and_vectors_that_go_is_held_to():
    expected = torch.tensor(json.loads((TESTDATA / "pytorch.json").read_text()))
    assert len(expected) >= 4
    torch.testing.assert_close(answers(), expected, atol=2e-3, rtol=0)


if __name__ == "__main__":
    rows = (json.dumps([round(value, 4) for value in row]) for row in answers().tolist())
    (TESTDATA / "pytorch.json").write_text("[\n" + ",\n".join(rows) + "\n]\n")
