"""One training run, from labelled photos to ONNX files and their scores."""

import json
import math
import statistics
import sys
import zlib
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from . import calibration, export
from .augment import augment
from .checkpoint import MODELS, Checkpoint
from .dataset import Example
from .errors import InputError
from .evaluate import Scores, evaluate
from .inference import from_onnx, from_torch
from .loop import Loop, Schedule
from .losses import contrastive_loss, detection_loss
from .mosaic import Mosaics
from .networks import EMBEDDER, Architecture
from .pairs import patches, view
from .photos import LARGEST_FRUIT_PIXELS, Photo, decode, median_diameter

SHIPPED = ("scout-int8.onnx", "scout-dull-int8.onnx")
# Training shows fruit from the smallest that the pipeline detects at, to a little over the photos' own size.
SMALLEST_FRUIT_PIXELS, HEADROOM, LEAST_RANGE = 12.0, 1.6, 3.0
PROGRESS_PHOTOS = 12  # that validate a run while it lasts; all of them score its result
THRESHOLDS = (0.05, 0.9)  # a network that has hardly learnt has no useful balance


@dataclass(frozen=True)
class Plan:
    """Everything besides the photos that decides a run."""

    architecture: str
    start: Path | None  # None starts from random weights
    schedule: Schedule
    batch: int
    side: int
    classes: list[str]
    fruit_pixels: tuple[float, float] | None = None  # None suits the range to the photos


def fit(
    plan: Plan, training: list[Example], validation: list[Example], out: Path, device: torch.device
) -> dict[str, Scores]:
    """Trains into the folder, or carries on there, and returns the held-out scores by file."""
    for examples, purpose in ((training, "learn from"), (validation, "validate on")):
        if not any(len(example.fruit) for example in examples):
            raise InputError(f"the {len(examples)} photos to {purpose} have no labelled fruit")
    torch.manual_seed(plan.schedule.seed)
    model = Checkpoint.load(plan.start) if plan.start else Checkpoint.fresh(plan.architecture)
    # Reading every photo now finds a damaged one before the training, not after it.
    validation_pixels = typical([median_diameter(example.fruit_in(example.open().size)) for example in validation])
    photos = decode(training)
    record_run(out, plan, training)
    print(f"{plan.architecture} on {device}: {len(training)} photos, {len(validation)} held out", file=sys.stderr)
    loop = Loop(model.network, plan.schedule, device, out / "state.pt")
    if plan.start:
        loop.network.eval()  # keeps the statistics of its batch norms, which a few pictures would only make noisy
    if plan.architecture == EMBEDDER:
        fit_embedder(plan, loop, photos, decode(validation), out)
        return {}

    largest = max(HEADROOM * typical([photo.fruit_pixels for photo in photos]), LEAST_RANGE * SMALLEST_FRUIT_PIXELS)
    fruit_pixels = plan.fruit_pixels or (SMALLEST_FRUIT_PIXELS, min(largest, LARGEST_FRUIT_PIXELS))
    zoom = scoring_zoom(validation_pixels, *fruit_pixels)
    mosaics, architecture = Mosaics(photos, plan.side, fruit_pixels), Architecture.named(plan.architecture)
    with_fruit = [example for example in validation if len(example.fruit)]
    sample = with_fruit[:: math.ceil(len(with_fruit) / PROGRESS_PHOTOS)]
    loop.run(
        partial(mosaics.batch, plan.batch),
        lambda pixels, fruit: detection_loss(loop.forward(augment(pixels / 255)), fruit, plan.side, architecture),
        lambda: f"{evaluate(from_torch(loop.ema), sample, zoom)} on {len(sample)} held-out photos",
    )

    trained = Checkpoint(plan.architecture, loop.ema, loop.step, plan.batch)
    scores = evaluate(from_torch(trained.network), validation, zoom)
    threshold = min(max(scores.balanced_score, THRESHOLDS[0]), THRESHOLDS[1])
    trained.metadata = export.detector_metadata(plan.classes, threshold, fruit_pixels)
    fitted = calibration.calibrate(from_torch(trained.network), decode(validation), trained.metadata)
    trained.metadata[calibration.KEY] = fitted
    trained.save(out / "model.pt")
    export.write_float(trained, out / "model.onnx")
    export.write_int8(out / "model.onnx", out / "model-int8.onnx", mosaics)
    others = [out / "model-int8.onnx", *(MODELS / name for name in SHIPPED)]
    return {"model.onnx": scores} | {path.name: evaluate(from_onnx(path), validation, zoom) for path in others}


def fit_embedder(plan: Plan, loop: Loop, photos: list[Photo], validation: list[Photo], out: Path) -> None:
    def loss(patch: Tensor) -> Tensor:
        return contrastive_loss(*loop.forward(torch.cat([view(patch), view(patch)])).chunk(2))

    @torch.no_grad()
    def report() -> str:
        patch = patches(validation, PROGRESS_PHOTOS, Random(0))[0].to(loop.device)
        nearest = (loop.ema(view(patch)) @ loop.ema(view(patch)).T).argmax(1).cpu()
        return f"{(nearest == torch.arange(len(patch))).float().mean():.1%} of {len(patch)} held-out fruit recognised"

    loop.run(partial(patches, photos, plan.batch), loss, report)
    print(report(), file=sys.stderr)
    trained = Checkpoint(EMBEDDER, loop.ema, loop.step, plan.batch)
    trained.save(out / "model.pt")
    export.write_float(trained, out / "model.onnx")


def scoring_zoom(pixels: float, smallest: float, largest: float) -> float:
    """Photos are scored at their own size, unless their fruit is outside the range, as the pipeline would see it."""
    return 1 if smallest <= pixels <= largest else min(max(pixels, smallest), largest / HEADROOM) / pixels


def typical(fruit_pixels: list[float]) -> float:
    return statistics.median(pixels for pixels in fruit_pixels if pixels > 0)


def record_run(out: Path, plan: Plan, training: list[Example]) -> None:
    """Records what the folder is for, so that no run resumes or overwrites another."""
    data = zlib.crc32(b"".join(example.photo.name.encode() + example.fruit.numpy().tobytes() for example in training))
    settings = (
        asdict(plan) | asdict(plan.schedule) | {"start": plan.start and plan.start.name, "photos and labels": data}
    )
    settings = {name: str(value) for name, value in settings.items() if name != "schedule"}
    record = out / "run.json"
    if record.exists():
        before = json.loads(record.read_text())
        if changed := [name for name in settings if before.get(name) != settings[name]]:
            raise InputError(f"{out} holds a run with other {', '.join(changed)}; repeat it, or choose another --out")
    elif out.exists() and any(out.iterdir()):
        raise InputError(f"{out} holds other files; choose a new or empty folder for --out")
    else:
        out.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(settings, indent=1))
