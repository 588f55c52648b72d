"""Trains bushel's detectors on labelled photos. docs/training.md has examples."""

import json
import math
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from . import commands
from .errors import InputError
from .tables import table


def between[T: (int, float)](kind: type[T], low: float, high: float = math.inf, step: int = 0) -> Callable[[str], T]:
    def number(text: str) -> T:
        value = kind(text)
        if not low <= value <= high or step and value % step:
            multiple = f" and a multiple of {step}" if step else ""
            raise ArgumentTypeError(f"must be from {low:g} to {high:g}{multiple}, not {text}")
        return value

    return number


def add_classes(parser: ArgumentParser) -> None:
    text = "a class of the labels that is fruit, by name or number; may be repeated (default: all)"
    parser.add_argument("--class", dest="classes", action="append", default=[], metavar="NAME", help=text)


def add_training(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="photos with YOLO-format labels, with or without splits")
    add("--out", type=Path, required=True, help="folder for the results; the same command resumes there")
    add_classes(parser)
    add("--group", metavar="REGEX", help="photos whose paths give the same match stay in one split, as in 'row[0-9]+'")
    add("--steps", type=between(int, 1, 1 << 31), help="default: 2,000 to fine-tune, 10,000 from random weights")
    add("--batch", type=between(int, 2, 1024), help="pictures a step (default: 6 on a CPU, 64 on a GPU)")
    add("--side", type=between(int, 64, 1280, 32), help="of a picture, in pixels (default: 416)")
    add("--rate", type=between(float, 1e-6, 0.1), help="peak learning rate (default: 0.0005 to fine-tune, else 0.003)")
    sizes = "diameters at which fruit is shown (default: from 12 to a little over the photos' own)"
    add("--fruit-pixels", type=between(float, 4, 256), nargs=2, metavar=("MIN", "MAX"), help=sizes)
    add("--seed", type=between(int, 0, 1 << 30), default=0)
    add("--device", choices=("auto", "cpu", "cuda"), default="auto")


def parser() -> ArgumentParser:
    root = ArgumentParser("python -m train", description=__doc__)
    subparsers = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: object, purpose: str) -> ArgumentParser:
        sub = subparsers.add_parser(name, help=purpose, description=purpose)
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        sub.set_defaults(run=run)
        return sub

    sub = command("fit", commands.run_fit, "fine-tune or train a detector, export it, and score it against the shipped")
    add_training(sub)
    sub.add_argument("--minutes", type=between(float, 0.01), help="of training (default: 12 to fine-tune)")
    sub.add_argument("--folds", type=between(int, 2, 100), help="cross-validate, with a run for each of so many folds")
    origin = sub.add_mutually_exclusive_group()
    origin.add_argument("--start", type=Path, help="checkpoint to fine-tune (default: the shipped detector)")
    origin.add_argument("--arch", help="architecture to train from random weights, such as yolov7-tiny+pconv")

    sub = command("average", commands.run_average, "average checkpoints that were fine-tuned from one start")
    sub.add_argument("checkpoints", type=Path, nargs="+", help="one given twice weighs double")
    sub.add_argument("--out", type=Path, required=True, metavar="FILE", help="takes the first one's metadata")
    sub.add_argument("--dull-model", choices=["scout-dull"], help="the network to hand dull fruit to (default: none)")

    sub = command("export", commands.run_export, "write a checkpoint as ONNX")
    sub.add_argument("checkpoint", type=Path)
    sub.add_argument("--out", type=Path, required=True, help="folder for the files")
    sub.add_argument("--calibrate", type=Path, metavar="FOLDER", help="labelled photos with which to write int8 too")

    sub = command("calibrate", commands.run_calibrate, "fit the probability that a track is a fruit, as fit does")
    sub.add_argument("checkpoint", type=Path, help="gets the result in its metadata")
    sub.add_argument("exports", type=Path, nargs="*", help="its ONNX files, which get it too")
    sub.add_argument("--on", type=Path, required=True, metavar="FOLDER", help="labelled photos that it did not learn")
    add_classes(sub)

    sub = command("compare", commands.run_compare, "tabulate the size, cost and scores of checkpoints or their exports")
    sub.add_argument("models", type=Path, nargs="+")
    sub.add_argument("--on", type=Path, nargs="+", required=True, metavar="FOLDER", help="labelled photos")
    add_classes(sub)

    sub = command("ablate", commands.run_ablate, "train every architecture and part for equal steps, and compare them")
    add_training(sub)
    sub.add_argument("--on", type=Path, nargs="+", default=[], metavar="FOLDER", help="default: the held-out photos")
    sub.add_argument("--only", nargs="+", metavar="ARCH", help="default: all")
    sub.set_defaults(minutes=None)

    sub = command("lathort", commands.run_lathort, "lay out the shipped detectors' training set")
    sub.add_argument("stitched", type=Path, help="holds bbch76, bbch81 and pear640 from bench/stitch_lathort.py")
    sub.add_argument("out", type=Path)
    sub.add_argument("--distant", action="store_true", help="have scout label the rows behind too")
    sub.add_argument("--ground", type=Path, metavar="FOLDER", help="DeepWeeds' photos, as examples without fruit")
    return root


def main(arguments: list[str]) -> int:
    args = parser().parse_args(arguments)
    try:
        rows = args.run(args)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted; the same command carries on", file=sys.stderr)
        return 130
    if rows or args.json:
        print(json.dumps(rows, indent=1) if args.json else table(rows))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
