"""The optimisation loop: AdamW on a cosine schedule, with averaged weights, progress and resumption."""

import copy
import math
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from . import checkpoint

WARM_UP_STEPS = 60  # lets AdamW measure the gradients before it moves trained weights
WEIGHT_DECAY = 0.05
EMA_RATE = 0.002  # the share of the live weights that a step mixes into the average
SAVE_SECONDS = 30  # the most work that an interruption loses
REPORTS = 4  # validations in a run, counting the one after it
GPU_WORKERS = 12  # processes that cut crops for a GPU; on a CPU they would only take its cores

Batch = tuple[Tensor, ...]


@dataclass(frozen=True)
class Schedule:
    """Ends at steps or at minutes of training, whichever comes first."""

    steps: int
    minutes: float
    rate: float
    seed: int

    def progress(self, step: int, seconds: float) -> float:
        return min(1, max(step / self.steps, seconds / 60 / self.minutes))

    def rate_at(self, step: int, progress: float) -> float:
        return self.rate * min((step + 1) / WARM_UP_STEPS, 0.01 + 0.495 * (1 + math.cos(math.pi * progress)))

    def seed_at(self, step: int) -> int:
        """Each step has a seed of its own, so a resumed run sees the pictures that an unbroken one would."""
        return (self.seed << 32) + step


@dataclass(frozen=True)
class Batches(Dataset[Batch]):
    draw: Callable[[Random], Batch]
    schedule: Schedule

    def __getitem__(self, step: int) -> Batch:
        return self.draw(Random(self.schedule.seed_at(step)))


class Loop:
    """Trains a network in place. It carries on from the state file if there is one."""

    def __init__(self, network: nn.Module, schedule: Schedule, device: torch.device, state: Path):
        self.network = network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self.ema: nn.Module = copy.deepcopy(self.network).eval()
        self.schedule, self.device, self.state = schedule, device, state
        groups = [
            {"params": [p for p in network.parameters() if (p.ndim > 1) == wide], "weight_decay": WEIGHT_DECAY * wide}
            for wide in (True, False)
        ]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        self.step, self.seconds = 0, 0.0
        if state.exists():
            saved = checkpoint.read(state, *self.parts())
            for name, part in self.parts().items():
                part.load_state_dict(saved[name])
            self.step, self.seconds = saved["step"], saved["seconds"]

    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {"live": self.network, "average": self.ema, "optimiser": self.optimiser}

    def save(self) -> None:
        parts = {name: part.state_dict() for name, part in self.parts().items()}
        checkpoint.write(self.state, {**parts, "step": self.step, "seconds": self.seconds})

    @property
    def progress(self) -> float:
        return self.schedule.progress(self.step, self.seconds)

    def forward(self, pixels: Tensor) -> Tensor:
        # bfloat16 halves the time where the processor has it. Elsewhere it is emulated, and many times slower.
        native = self.device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=native):
            return self.network(pixels.contiguous(memory_format=torch.channels_last))

    def batches(self, draw: Callable[[Random], Batch]) -> Iterator[Batch]:
        on_gpu = self.device.type == "cuda"
        workers = min(GPU_WORKERS, torch.get_num_threads()) if on_gpu and sys.platform == "linux" else 0
        loader = DataLoader(
            Batches(draw, self.schedule),
            batch_size=None,
            sampler=range(self.step, self.schedule.steps),
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,  # shares the decoded photos
            pin_memory=on_gpu,
        )
        for batch in loader:
            yield tuple(part.to(self.device, non_blocking=True) for part in batch)

    def run(self, draw: Callable[[Random], Batch], loss: Callable[..., Tensor], report: Callable[[], str]) -> None:
        """Minimises loss(*draw(random)) until the schedule ends, and prints report() at intervals."""
        live, kept = ([w for w in n.state_dict().values() if w.is_floating_point()] for n in (self.network, self.ema))
        shape = "{percentage:3.0f}%|{bar:20}| {desc} [{elapsed}<{remaining}]"
        pause = 0.5 if sys.stderr.isatty() else SAVE_SECONDS
        recent, saved, clock = torch.zeros((), device=self.device), self.seconds, time.monotonic()
        with tqdm(total=1, initial=self.progress, bar_format=shape, mininterval=pause, maxinterval=pause) as bar:
            for taken, batch in enumerate(self.batches(draw), 1):
                if (before := self.progress) >= 1:
                    break
                torch.manual_seed(self.schedule.seed_at(self.step))
                for group in self.optimiser.param_groups:
                    group["lr"] = self.schedule.rate_at(self.step, before)
                value = loss(*batch)
                self.optimiser.zero_grad()
                torch.autograd.backward(value)
                nn.utils.clip_grad_norm_(self.network.parameters(), 10)
                self.optimiser.step()
                self.step += 1
                torch._foreach_lerp_(kept, live, max(EMA_RATE, 9 / (10 + self.step)))
                recent.lerp_(value.detach(), max(0.02, 1 / taken))
                self.seconds, clock = self.seconds + time.monotonic() - clock, time.monotonic()
                bar.set_description_str(f"step {self.step}, loss {recent:.3f}", refresh=False)
                bar.update(self.progress - bar.n)
                if self.seconds - saved > SAVE_SECONDS:
                    self.save()
                    saved = self.seconds
                if int(before * REPORTS) < int(self.progress * REPORTS) < REPORTS:
                    bar.write(f"step {self.step}: {report()}", sys.stderr)
        self.save()
