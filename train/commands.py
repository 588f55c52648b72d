"""What each subcommand does. Each returns the rows of its result."""

import json
import math
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

import torch

from . import calibration, compare, export, lathort
from .checkpoint import MODELS, Checkpoint
from .dataset import Example, folds, hold_out, read_dataset
from .errors import InputError
from .fit import SMALLEST_FRUIT_PIXELS, Plan, fit
from .inference import from_torch
from .loop import Schedule
from .mosaic import Mosaics
from .networks import EMBEDDER, ablation
from .photos import LARGEST_FRUIT_PIXELS, decode
from .tables import Row, across_folds

DEFAULT_START = MODELS / "scout.pt"
TUNING_RATE, SCRATCH_RATE = 5e-4, 3e-3
TUNING_STEPS, TUNING_MINUTES, SCRATCH_STEPS = 2000, 12.0, 10_000
BATCH = {"cpu": 6, "cuda": 64}
SIDE = 416  # what scout's widest pooling spans; on smaller pictures it unlearns whole frames


def device_of(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("no usable CUDA GPU; it needs a CUDA build of PyTorch (see docs/training.md), or --device cpu")
    return torch.device(name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu")


def plan_of(args: Namespace, architecture: str | None, start: Path | None, classes: list[str]) -> Plan:
    """An architecture by name starts from random weights; otherwise the run fine-tunes a checkpoint."""
    if architecture:
        Checkpoint.fresh(architecture)  # refuses an unknown name
        steps, minutes, rate = SCRATCH_STEPS, math.inf, SCRATCH_RATE
    else:
        start = start or DEFAULT_START
        architecture = Checkpoint.load(start).architecture
        steps, minutes, rate = TUNING_STEPS, TUNING_MINUTES, TUNING_RATE
    if args.steps or args.minutes:
        steps, minutes = args.steps or 1 << 31, args.minutes or math.inf
    sizes = tuple(sorted(args.fruit_pixels)) if args.fruit_pixels else None
    device = device_of(args.device).type
    schedule = Schedule(steps, minutes, args.rate or rate, args.seed)
    return Plan(architecture, start, schedule, args.batch or BATCH[device], args.side or SIDE, classes, sizes)


def run_fit(args: Namespace) -> list[Row]:
    data = read_dataset(args.folder, args.classes)
    plan, device = plan_of(args, args.arch, args.start, data.classes), device_of(args.device)
    if not args.folds:
        scores = fit(plan, *hold_out(data.examples, args.group), args.out, device)
        print(f"wrote {', '.join(str(path) for path in sorted(args.out.glob('model*')))}", file=sys.stderr)
        return [{"model": name, **asdict(figures)} for name, figures in scores.items()]
    cut, rows = folds(data.examples, args.folds, args.group), list[Row]()
    for number, validation in enumerate(cut, 1):
        training = [example for fold in cut if fold is not validation for example in fold]
        scores = fit(plan, training, validation, args.out / f"fold-{number}", device)
        rows += [{"model": name, "fold": number, **asdict(figures)} for name, figures in scores.items()]
    return rows + across_folds(rows)


def run_average(args: Namespace) -> list[Row]:
    if args.out.exists():
        raise InputError(f"{args.out} exists; choose another --out")
    mean = Checkpoint.average(args.checkpoints)
    mean.metadata.pop(export.DULL_KEY, None)  # other weights may know dull fruit better than that network does
    mean.metadata.pop(calibration.KEY, None)
    if args.dull_model:
        mean.metadata[export.DULL_KEY] = args.dull_model
    mean.save(args.out)
    return [{"file": str(args.out), "bytes": args.out.stat().st_size}]


def run_export(args: Namespace) -> list[Row]:
    model, stem = Checkpoint.load(args.checkpoint), args.checkpoint.stem
    paths = [args.out / f"{stem}.onnx"]
    if args.calibrate and model.architecture == EMBEDDER:
        raise InputError("the embedder runs in float only, so it takes no --calibrate")
    photos = decode(read_dataset(args.calibrate).examples) if args.calibrate else []
    args.out.mkdir(parents=True, exist_ok=True)
    export.write_float(model, paths[0])
    if photos:
        paths.append(args.out / f"{stem}-int8.onnx")
        smallest = float(model.metadata.get("min_fruit_pixels", SMALLEST_FRUIT_PIXELS))
        largest = float(model.metadata.get("max_fruit_pixels", LARGEST_FRUIT_PIXELS))
        export.write_int8(paths[0], paths[1], Mosaics(photos, SIDE, (smallest, largest)))
    return [{"file": str(path), "bytes": path.stat().st_size} for path in paths]


def run_calibrate(args: Namespace) -> list[Row]:
    model = Checkpoint.load(args.checkpoint)
    if "threshold" not in model.metadata:
        raise InputError(f"{args.checkpoint} is not a detector that `fit` has finished")
    exports = {path: export.read(path) for path in args.exports}
    (examples,) = scored_sets([args.on], args.classes).values()
    fitted = calibration.calibrate(from_torch(model.network), decode(examples), model.metadata)
    model.metadata[calibration.KEY] = fitted
    model.save(args.checkpoint)
    for path, (network, metadata) in exports.items():
        export.save(network, path, metadata | {calibration.KEY: fitted})
    return [json.loads(fitted)]


def scored_sets(folders: list[Path], classes: list[str]) -> dict[str, list[Example]]:
    """Each folder's held-out split if it has one, and otherwise all of it."""
    sets = {}
    for folder in folders:
        examples = read_dataset(folder, classes).examples
        splits = ([example for example in examples if example.split == split] for split in ("test", "val"))
        sets[str(folder)] = next(filter(None, splits), examples)
    return sets


def run_compare(args: Namespace) -> list[Row]:
    sets = scored_sets(args.on, args.classes)
    return [row for path in args.models for row in compare.describe(str(path), path, sets)]


def run_ablate(args: Namespace) -> list[Row]:
    data = read_dataset(args.folder, args.classes)
    training, validation = hold_out(data.examples, args.group)
    sets, rows = scored_sets(args.on, args.classes) or {"held out": validation}, []
    for plan in [plan_of(args, name, None, data.classes) for name in args.only or ablation()]:
        fit(plan, training, validation, args.out / plan.architecture, device_of(args.device))
        rows += compare.describe(plan.architecture, args.out / plan.architecture / "model.pt", sets)
    return rows


def run_lathort(args: Namespace) -> list[Row]:
    ground = [lathort.add_ground(args.ground, args.out)] if args.ground else []
    return lathort.build(args.stitched, args.out, args.distant) + ground
