"""Measures detectors: size, cost and scores."""

import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from .checkpoint import Checkpoint
from .dataset import Example
from .evaluate import evaluate
from .export import write_float
from .inference import Network, from_onnx
from .tables import Row

FLOP_SIDE = 640
FRAME = (544, 960)  # what the pipeline usually detects on
TIMINGS = 5


def gigaflops(network: nn.Module) -> float:
    with FlopCounterMode(display=False) as counter:
        network.to("meta")(torch.empty(1, 3, FLOP_SIDE, FLOP_SIDE, device="meta"))
    return counter.get_total_flops() / 1e9


def milliseconds(network: Network) -> float:
    """The least processor time for a frame, which other work on the machine disturbs least."""
    frame, times = torch.rand(1, 3, *FRAME), []
    for _ in range(TIMINGS):
        began = time.process_time()
        network(frame)
        times.append(time.process_time() - began)
    return 1000 * min(times)


def describe(name: str, path: Path, sets: dict[str, list[Example]]) -> list[Row]:
    """A row for each set of photos. A checkpoint is measured as the float ONNX file that it exports to."""
    row: Row = {"model": name}
    if path.suffix == ".onnx":
        network = from_onnx(path)
    else:
        model = Checkpoint.load(path)
        with tempfile.TemporaryDirectory() as scratch:
            write_float(model, Path(scratch, "model.onnx"))
            network = from_onnx(Path(scratch, "model.onnx"))
        parameters = sum(parameter.numel() for parameter in model.network.parameters())
        row |= {
            "parameters": parameters,
            "gflops": gigaflops(model.network),
            "steps": model.steps,
            "batch": model.batch,
        }
    row["ms"] = round(milliseconds(network))
    return [row | {"photos": title} | asdict(evaluate(network, examples)) for title, examples in sets.items()]
