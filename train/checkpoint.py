"""A network's weights on disk, and what is known of them."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn

from .errors import InputError
from .networks import EMBEDDER, Architecture
from .networks.embedder import Embedder

MODELS = Path(__file__).parent.parent / "models"
VERSION = 1


@dataclass
class Checkpoint:
    architecture: str
    network: nn.Module
    steps: int = 0
    batch: int = 0
    metadata: dict[str, str] = field(default_factory=dict)  # goes into the ONNX files

    @staticmethod
    def fresh(architecture: str) -> "Checkpoint":
        network = Embedder() if architecture == EMBEDDER else Architecture.named(architecture).build()
        return Checkpoint(architecture, network)

    @staticmethod
    def load(path: Path) -> "Checkpoint":
        saved = read(path, "model", "weights")
        network = Checkpoint.fresh(saved["model"]).network
        try:
            network.load_state_dict(saved["weights"])
        except RuntimeError as error:
            raise InputError(f"{path}: the weights do not fit {saved['model']}: {error}") from None
        return Checkpoint(saved["model"], network.eval(), saved["steps"], saved["batch"], saved.get("metadata", {}))

    @staticmethod
    def average(paths: list[Path]) -> "Checkpoint":
        """Weights between a network's and its fine-tunings' know most of what each of them knew."""
        mean = Checkpoint.load(paths[0])
        for count, path in enumerate(paths[1:], 2):
            other = Checkpoint.load(path)
            if other.architecture != mean.architecture:
                raise InputError(f"{path} holds {other.architecture}, and {paths[0]} holds {mean.architecture}")
            theirs = other.network.state_dict()
            for name, weights in mean.network.state_dict().items():
                if weights.is_floating_point():
                    weights.lerp_(theirs[name], 1 / count)
        return mean

    def save(self, path: Path) -> None:
        weights = {name: (w.half() if w.ndim > 1 else w).cpu() for name, w in self.network.state_dict().items()}
        header = {"model": self.architecture, "steps": self.steps, "batch": self.batch, "metadata": self.metadata}
        write(path, {**header, "weights": weights})


def read(path: Path, *keys: str) -> dict[str, Any]:
    """Reads tensors and plain values only, so a stranger's file cannot run code."""
    try:
        saved = torch.load(path, "cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError, ValueError):
        saved = None
    if not isinstance(saved, dict) or not set(keys) <= set(saved):
        raise InputError(f"{path}: not a checkpoint of this trainer, such as models/scout.pt")
    if saved.get("version", VERSION) > VERSION:
        raise InputError(f"{path}: written by a newer bushel, in version {saved['version']} of the format")
    return saved


def write(path: Path, contents: dict[str, Any]) -> None:
    """An interruption leaves the file as it was."""
    partial = path.with_suffix(".partial")
    torch.save({"version": VERSION, **contents}, partial)
    partial.replace(path)
