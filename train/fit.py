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
from .checkpoint import MODELS, Checkpoint
from .dataset import Example
from .disturb import disturb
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
QUICK_PHOTOS = 12  # that validate a run while it lasts; all of them score its result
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


def fit(plan: Plan, learn: list[Example], held: list[Example], out: Path, device: torch.device) -> dict[str, Scores]:
    """Trains into the folder, or carries on there, and returns the held-out scores by file."""
    for examples, purpose in ((learn, "learn from"), (held, "validate on")):
        if not any(len(example.fruit) for example in examples):
            raise InputError(f"the {len(examples)} photos to {purpose} have no labelled fruit")
    torch.manual_seed(plan.schedule.seed)
    model = Checkpoint.load(plan.start) if plan.start else Checkpoint.fresh(plan.architecture)
    # Reading every photo now finds a damaged one before the training, not after it.
    held_pixels = typical([median_diameter(example.fruit_in(example.open().size)) for example in held])
    photos = decode(learn)
    claim(out, plan, learn)
    print(f"{plan.architecture} on {device}: {len(learn)} photos to learn, {len(held)} to validate", file=sys.stderr)
    loop = Loop(model.network, plan.schedule, device, out / "state.pt")
    if plan.start:
        loop.network.eval()  # keeps the statistics of its batch norms, which a few pictures would only make noisy
    if plan.architecture == EMBEDDER:
        fit_embedder(plan, loop, photos, decode(held), out)
        return {}

    largest = max(HEADROOM * typical([photo.fruit_pixels for photo in photos]), LEAST_RANGE * SMALLEST_FRUIT_PIXELS)
    known = plan.fruit_pixels or (SMALLEST_FRUIT_PIXELS, min(largest, LARGEST_FRUIT_PIXELS))
    # Photos are scored at their own size, unless their fruit is outside the range, as the pipeline would see it.
    shown = (
        min(max(held_pixels, known[0]), known[1] / HEADROOM) if not known[0] <= held_pixels <= known[1] else held_pixels
    )
    zoom = shown / held_pixels
    mosaics, architecture = Mosaics(photos, plan.side, known), Architecture.named(plan.architecture)
    with_fruit = [example for example in held if len(example.fruit)]
    quick = with_fruit[:: math.ceil(len(with_fruit) / QUICK_PHOTOS)]
    loop.run(
        partial(mosaics.batch, plan.batch),
        lambda pixels, fruit: detection_loss(loop.forward(disturb(pixels / 255)), fruit, plan.side, architecture),
        lambda: f"{evaluate(from_torch(loop.average), quick, zoom)} on {len(quick)} held-out photos",
    )

    trained = Checkpoint(plan.architecture, loop.average, loop.step, plan.batch)
    scores = evaluate(from_torch(trained.network), held, zoom)
    threshold = min(max(scores.balanced_score, THRESHOLDS[0]), THRESHOLDS[1])
    trained.metadata = export.metadata(plan.classes, threshold, known)
    fitted = calibration.calibrate(from_torch(trained.network), decode(held), trained.metadata)
    trained.metadata[calibration.KEY] = fitted
    trained.save(out / "model.pt")
    export.write_float(trained, out / "model.onnx")
    export.write_int8(out / "model.onnx", out / "model-int8.onnx", mosaics)
    others = [out / "model-int8.onnx", *(MODELS / name for name in SHIPPED)]
    return {"model.onnx": scores} | {path.name: evaluate(from_onnx(path), held, zoom) for path in others}


def fit_embedder(plan: Plan, loop: Loop, photos: list[Photo], held: list[Photo], out: Path) -> None:
    def loss(patch: Tensor) -> Tensor:
        return contrastive_loss(*loop.forward(torch.cat([view(patch), view(patch)])).chunk(2))

    @torch.no_grad()
    def report() -> str:
        patch = patches(held, QUICK_PHOTOS, Random(0))[0].to(loop.device)
        nearest = (loop.average(view(patch)) @ loop.average(view(patch)).T).argmax(1).cpu()
        return f"{(nearest == torch.arange(len(patch))).float().mean():.1%} of {len(patch)} held-out fruit recognised"

    loop.run(partial(patches, photos, plan.batch), loss, report)
    print(report(), file=sys.stderr)
    trained = Checkpoint(EMBEDDER, loop.average, loop.step, plan.batch)
    trained.save(out / "model.pt")
    export.write_float(trained, out / "model.onnx")


def typical(fruit_pixels: list[float]) -> float:
    return statistics.median(pixels for pixels in fruit_pixels if pixels > 0)


def claim(out: Path, plan: Plan, learn: list[Example]) -> None:
    """Records what the folder is for, so that no run resumes or overwrites another."""
    data = zlib.crc32(b"".join(example.photo.name.encode() + example.fruit.numpy().tobytes() for example in learn))
    facts = asdict(plan) | asdict(plan.schedule) | {"start": plan.start and plan.start.name, "photos and labels": data}
    facts = {name: str(value) for name, value in facts.items() if name != "schedule"}
    record = out / "run.json"
    if record.exists():
        before = json.loads(record.read_text())
        if changed := [name for name in facts if before.get(name) != facts[name]]:
            raise InputError(f"{out} holds a run with other {', '.join(changed)}; repeat it, or choose another --out")
    elif out.exists() and any(out.iterdir()):
        raise InputError(f"{out} holds other files; choose a new or empty folder for --out")
    else:
        out.mkdir(parents=True, exist_ok=True)
        record.write_text(json.dumps(facts, indent=1))
