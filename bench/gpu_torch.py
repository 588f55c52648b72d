"""Prints how many pictures a second PyTorch takes through the shipped detector, on the device that is named.

Bytes go up and candidates come down, as in bushel, but nothing is decoded or tracked: this bounds a PyTorch pipeline.
"""

import sys
import time
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from train.checkpoint import MODELS, Checkpoint

BATCH, HEIGHT, WIDTH, SECONDS = 16, 544, 960, 3


@torch.inference_mode()
def pictures_per_second(device: torch.device) -> float:
    on_gpu = device.type == "cuda"
    precision, batch = (torch.float16, BATCH) if on_gpu else (torch.float32, 1)
    torch.backends.cudnn.benchmark = True
    network = Checkpoint.load(MODELS / "scout.pt").network.to(device, precision)
    pixels = torch.randint(256, (batch, HEIGHT, WIDTH, 3), dtype=torch.uint8, pin_memory=on_gpu)

    def step() -> None:
        network(pixels.to(device).permute(0, 3, 1, 2).to(precision) / 255).cpu()

    for _ in range(3):
        step()
    steps, began = 0, time.perf_counter()
    while time.perf_counter() - began < SECONDS:
        step()
        steps += 1
    return steps * batch / (time.perf_counter() - began)


if __name__ == "__main__":
    print(pictures_per_second(torch.device(sys.argv[1].replace("tensorrt", "cuda"))))
