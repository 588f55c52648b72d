"""Checks a GPU's counts against the CPU's, and times many 1080p flights at once, beside PyTorch. Prints Markdown.

It needs only Python and bin/bushel, so that it runs from an unpacked archive; PyTorch is used if it is there.
"""

import argparse
import importlib.util
import os
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import Any

from common import ROOT, against, bushel, percent, run, table

COUNT_TOLERANCE = 0.01


def offer_pips_cuda() -> None:
    """Many machines have cuDNN only inside PyTorch's installation."""
    packages = Path(sysconfig.get_path("purelib"))
    folders = [*packages.glob("nvidia/*/lib"), *packages.glob("tensorrt_libs"), os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(str(folder) for folder in folders if folder)


def fleet(video: Path, flights: int, *options: str) -> tuple[Any, float]:
    """Counts the video as so many flights in one process. Returns the result, and frames/s with start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(folder, f"{i}{video.suffix}") for i in range(flights)]
        for copy in copies:
            copy.symlink_to(video.resolve())
        began = time.perf_counter()
        result = bushel("count", *copies, *options)
        return result, sum(flight["frames"] for flight in result["flights"]) / (time.perf_counter() - began)


def check(video: Path, device: str, flights: int) -> bool:
    alone, _ = fleet(video, 1, "--device", device)  # first, to fail early and to let TensorRT build its engines
    reference = fleet(video, 1, "--device", "cpu")[0]["count"]
    if not reference:
        raise SystemExit(f"{video} shows no fruit")
    runs = {"bushel": fleet(video, flights, "--device", device)}
    nvdec = device.startswith(("cuda", "tensorrt")) and "," not in device
    if nvdec:
        runs["bushel, decoding on the CPU"] = fleet(video, flights, "--device", f"{device},no-nvdec")
    counts = {flight["count"] for result, _ in runs.values() for flight in result["flights"]}
    rows = [[name, against(result["count"] / flights, reference), f"{fps:.0f}"] for name, (result, fps) in runs.items()]
    rows.append(["bushel `--every-frame`", "", f"{fleet(video, flights, '--device', device, '--every-frame')[1]:.0f}"])
    peer = "PyTorch is not installed"
    if importlib.util.find_spec("torch"):
        peer = f"{float(run(sys.executable, ROOT / 'bench/gpu_torch.py', alone['device'])):.0f}"
    rows.append([f"PyTorch {'fp32' if alone['device'] == 'cpu' else 'fp16'}, the network alone at 960x544", "", peer])
    title = f"{flights} flights of {video.name} on {alone['device']} ({alone['device_reason']}), {os.cpu_count()} cores"
    table(title, ["", f"Count a flight (CPU: {reference})", "Frames/s"], rows)

    close = abs(alone["count"] / reference - 1) <= COUNT_TOLERANCE
    verdicts = {
        f"The count is within {percent(COUNT_TOLERANCE)} of the CPU's": close,
        "Every flight has the count that it has alone": counts == {alone["count"]},
    }
    if nvdec:
        verdicts["NVDEC decoded all of the video"] = runs["bushel"][0]["decoder"] == "nvdec"
    for claim, holds in verdicts.items():
        print(f"- {claim}: {'yes' if holds else 'NO'}")
    return all(verdicts.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="as for bushel count")
    parser.add_argument("--flights", type=int, default=100)
    parser.add_argument("--video", type=Path, help="a flight to use instead of a simulated one at 1080p")
    args = parser.parse_args()
    if args.flights < 1:
        parser.error("--flights must be 1 or more")
    offer_pips_cuda()
    with tempfile.TemporaryDirectory() as folder:
        video = args.video or Path(folder, "simulated.mp4")
        if not args.video:
            bushel("simulate", video, "--height", 1080, "--fps", 30, "--trees", 30)
        if not check(video, args.device, args.flights):
            raise SystemExit(1)


if __name__ == "__main__":
    main()
