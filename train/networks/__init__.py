"""The architectures by name. A name is a base and the parts added to it, as in yolov7-tiny+pconv+eiou."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError
from .head import Detector
from .scout import Scout
from .yolov5 import YoloV5
from .yolov7 import YoloV7Tiny

BoxLoss = Literal["ciou", "eiou", "smooth-l1"]

EMBEDDER = "embedder"
PARTS = {
    "scout": (),
    "scout-large": (),
    "yolov7-tiny": ("pconv", "dyhead", "eiou"),
    "yolov5s": ("pooling", "dilated", "focal", "smooth-l1", "anchor-free"),
}
PUBLISHED = {"yolov7-tiny-pde": "yolov7-tiny", "yolov5-attention": "yolov5s"}  # a base with all of its parts


@dataclass(frozen=True)
class Architecture:
    base: str
    parts: frozenset[str]

    @staticmethod
    def named(name: str) -> "Architecture":
        if name in PUBLISHED:
            return Architecture(PUBLISHED[name], frozenset(PARTS[PUBLISHED[name]]))
        base, *parts = name.split("+")
        if base not in PARTS or not set(parts) <= set(PARTS[base]):
            bases = [base + "".join(f"[+{part}]" for part in parts) for base, parts in PARTS.items()]
            raise InputError(f"unknown architecture {name!r}: choose from {', '.join([*bases, *PUBLISHED])}")
        return Architecture(base, frozenset(parts))

    def build(self) -> Detector:
        match self.base:
            case "scout":
                return Scout((16, 32, 48, 96, 128), depth=1)
            case "scout-large":
                return Scout((32, 48, 96, 160, 192), depth=2)
            case "yolov7-tiny":
                return YoloV7Tiny("pconv" in self.parts, "dyhead" in self.parts)
            case _:
                return YoloV5("pooling" in self.parts, "dilated" in self.parts, "anchor-free" not in self.parts)

    @property
    def box_loss(self) -> BoxLoss:
        if "smooth-l1" in self.parts:
            return "smooth-l1"
        return "eiou" if "eiou" in self.parts or self.base.startswith("scout") else "ciou"

    @property
    def focal(self) -> bool:
        return "focal" in self.parts


def ablation() -> list[str]:
    """Every base alone, with each of its parts, and with all of them."""
    return [name for base, parts in PARTS.items() for name in (base, *(f"{base}+{p}" for p in parts))] + [*PUBLISHED]
