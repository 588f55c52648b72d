"""Times bushel, Ultralytics and decoding alone on one flight, in turns, and prints the figures as Markdown."""

import argparse
import contextlib
import json
import os
import platform
import pty
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common import BUSHEL, DATA, PEER, against, announce, run, table
from make_flights import FLIGHTS, Recording, Season

DECODE, DEFAULT, EVERY = "Decoding alone, `ffmpeg -f null`", "bushel", "bushel `--every-frame`"
PEER_EVERY, PEER_THIRD = "Ultralytics BoT-SORT, every frame", "Ultralytics BoT-SORT, every third frame"


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    first_progress_seconds: float | None
    count: int | None


def measure(command: list[object]) -> Timing:
    """Standard error is a terminal, as a user's is. Progress counts from the first bar that has frames behind it."""
    screen, terminal = pty.openpty()
    shown, first_progress, began = b"", None, time.perf_counter()
    with tempfile.TemporaryFile() as out:
        process = subprocess.Popen(announce(command), stdin=subprocess.DEVNULL, stdout=out, stderr=terminal)
        os.close(terminal)
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO
            while text := os.read(screen, 4096):
                shown += text
                if first_progress is None and b" fps" in shown:
                    first_progress = time.perf_counter() - began
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        os.close(screen)
        if process.returncode:
            raise SystemExit(shown.decode(errors="replace"))
        out.seek(0)
        result = json.loads(out.read() or "{}")
    peak_mb = usage.ru_maxrss * (1 if platform.system() == "Darwin" else 1024) / 1e6
    # The peer times itself, without its start-up, and gives the better of its two counts.
    count = result.get("count", result.get("lasting"))
    return Timing(result.get("seconds", seconds), usage.ru_utime + usage.ru_stime, peak_mb, first_progress, count)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    return f"{name[1] if name else platform.machine()}, {os.process_cpu_count()} cores" + ", VNNI" * ("vnni" in text)


def report(flight: Recording, timings: dict[str, Timing], title: str) -> None:
    rows = [
        [
            name,
            "" if t.count is None else against(t.count, flight.count),
            f"{flight.frames / t.seconds:.1f}",
            f"{timings[DECODE].seconds / t.seconds:.2f}",
            f"{t.cpu_seconds:.1f}",
            f"{t.peak_mb:.0f}",
            "" if t.first_progress_seconds is None else f"{t.first_progress_seconds:.2f}",
        ]
        for name, t in timings.items()
    ]
    header = ["", "Count", "Frames/s", "Share of decoding's speed", "CPU s", "Peak MB", "First progress, s"]
    table(title, header, rows)
    if PEER_EVERY in timings:
        best = min(timings[PEER_EVERY].seconds, timings[PEER_THIRD].seconds) / timings[DEFAULT].seconds
        every = timings[PEER_EVERY].seconds / timings[EVERY].seconds
        print(f"bushel runs at {best:.1f} times the peer's best speed; with both on every frame, at {every:.1f} times.")
        print("The peer has bushel's detector, and counts identities that last 10 frames.")
        print("Its frames/s leave out its start-up; bushel's include it.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--flight", choices=FLIGHTS, default="steady")
    add("--seed", type=int, default=200)
    add("--runs", type=int, default=3, help="of each program; the one of median time is shown")
    add("--no-peer", action="store_true", help="leave out Ultralytics, which is installed on first use")
    add("--photos", type=Path, default=DATA / "walls", help="what make_walls.py wrote")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be 1 or more")
    flight = Season.cached(args.photos, args.seed).flight(args.flight)
    count: list[object] = [BUSHEL, "count", flight.video, "--json", "--device", "cpu"]
    commands: dict[str, list[object]] = {
        DECODE: ["ffmpeg", "-v", "error", "-i", flight.video, "-f", "null", "-"],
        DEFAULT: count,
        EVERY: [*count, "--every-frame"],
    }
    if not args.no_peer:
        run(PEER[0], "--help")  # installs it
        commands |= {PEER_THIRD: [*PEER, flight.video, "--stride", 3], PEER_EVERY: [*PEER, flight.video]}
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(args.runs)]
    timings = {name: sorted((r[name] for r in rounds), key=lambda t: t.seconds)[args.runs // 2] for name in commands}
    what = f"{args.flight}, seed {args.seed}: {flight.frames} frames, {flight.count} apples"
    report(flight, timings, f"{what}; {processor()}; median of {args.runs}")


if __name__ == "__main__":
    main()
