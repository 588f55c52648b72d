"""Writes a checkpoint as ONNX, in float and in int8, with what the pipeline needs to know of it."""

import logging
import tempfile
import warnings
from pathlib import Path
from random import Random

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from .augment import augment
from .checkpoint import Checkpoint
from .inference import Exported, from_onnx
from .mosaic import Mosaics
from .networks import EMBEDDER
from .networks.embedder import CROP_PIXELS
from .rounding import round_jointly

OPSET = 19
DULL_KEY = "dull_model"  # names the shipped network that takes over on small, dull fruit
CALIBRATION_BATCHES, CALIBRATION_BATCH = 12, 4  # more pictures widen the ranges, and coarsen the steps within them


def detector_metadata(classes: list[str], threshold: float, fruit_pixels: tuple[float, float]) -> dict[str, str]:
    """The keys that detect/yolo reads. docs/models.md describes them."""
    return {
        "bushel_format": "1",
        "names": str({0: ", ".join(classes)}),
        "threshold": f"{threshold:.3g}",
        "min_fruit_pixels": f"{fruit_pixels[0]:.3g}",
        "max_fruit_pixels": f"{fruit_pixels[1]:.3g}",
    }


def write_float(model: Checkpoint, path: Path) -> None:
    network = model.network.cpu().to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    if model.architecture == EMBEDDER:
        example, axes = torch.rand(2, 3, CROP_PIXELS, CROP_PIXELS), {"crops": {0: "batch"}, "embeddings": {0: "batch"}}
    else:
        network, example = Exported(network), torch.rand(2, 3, 352, 384)
        axes = {"images": {0: "batch", 2: "height", 3: "width"}, "output0": {0: "batch", 2: "candidates"}}
    source, result = axes
    # The tracing exporter is deprecated, but takes seconds, and names nodes by module as write_int8 needs.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (example,),
            path,
            input_names=[source],
            output_names=[result],
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    save(onnx.load(path), path, model.metadata)


def read(path: Path) -> tuple[onnx.ModelProto, dict[str, str]]:
    """An ONNX file, and its metadata."""
    from_onnx(path)  # refuses any other file
    model = onnx.load(path)
    return model, {entry.key: entry.value for entry in model.metadata_props}


def save(model: onnx.ModelProto, path: Path, metadata: dict[str, str]) -> None:
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)


def sample(mosaics: Mosaics) -> list[NDArray[np.float32]]:
    """Training pictures, so that the int8 file suits other light too."""
    torch.manual_seed(0)
    batches = (mosaics.batch(CALIBRATION_BATCH, Random(seed))[0] for seed in range(CALIBRATION_BATCHES))
    return [augment(pixels / 255).contiguous().numpy() for pixels in batches]


class CalibrationImages(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, batches: list[NDArray[np.float32]]):
        self.feeds = ({"images": batch} for batch in batches)

    def get_next(self) -> dict[str, NDArray[np.float32]] | None:
        return next(self.feeds, None)


def write_int8(source: Path, path: Path, mosaics: Mosaics) -> None:
    """Quantises an exported detector. The head stays in float, as 256 steps cannot place a box in a picture."""
    (model, metadata), batches = read(source), sample(mosaics)
    if metadata.get(DULL_KEY):
        metadata[DULL_KEY] += "-int8"  # so that the pair runs at one precision, on whatever device
    names = [node.name for node in model.graph.node]
    exact = [name for name in names if "/head/" in name or "/attention/" in name or not name.startswith("/detector")]
    logging.disable(logging.WARNING)  # advice on steps that these graphs do not need
    try:
        with tempfile.TemporaryDirectory() as scratch:
            onnx.save(model, copy := Path(scratch, source.name))  # the quantiser writes beside its input
            options = {"per_channel": True, "activation_type": QuantType.QUInt8, "nodes_to_exclude": exact}
            # Weights of 7 bits cannot overflow the fastest int8 instruction of x86 without VNNI, so bushel may use it.
            quantize_static(copy, path, CalibrationImages(batches), reduce_range=True, **options)
    finally:
        logging.disable(logging.NOTSET)
    quantised = onnx.load(path)
    round_jointly(model, quantised, batches)
    save(quantised, path, metadata)
