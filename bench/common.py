"""What the accuracy and speed scripts share: where the programs are, copies of videos, and Markdown."""

import hashlib
import json
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUSHEL = ROOT / "bin/bushel"
DETECTOR = ROOT / "models/scout-int8.onnx"
PEER = (ROOT / "bench/peer", DETECTOR)
DATA = ROOT.parent / "shared/data"
H264 = "-c:v libx264 -preset veryfast -crf 16"


def announce(command: Sequence[object]) -> list[str]:
    """Shows a command that is about to run, without its folders, and returns its words."""
    print(*(word.name if isinstance(word, Path) else word for word in command), file=sys.stderr)
    return [str(word) for word in command]


def run(*command: object) -> str:
    done = subprocess.run(announce(command), capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def bushel(*arguments: object) -> Any:
    return json.loads(run(BUSHEL, *arguments, "--json"))


def transcode(source: Path, folder: Path, name: str, options: str) -> Path:
    """A copy of a video, made by ffmpeg with these options unless the folder holds it already."""
    recipe = hashlib.sha256(options.encode()).hexdigest()[:6]
    video = folder / f"{source.stem}-{recipe}-{name}"
    if not video.exists():
        folder.mkdir(parents=True, exist_ok=True)
        draft = video.with_stem(f"draft-{video.stem}")
        run("ffmpeg", "-v", "error", "-y", "-i", source, *options.split(), draft)
        draft.rename(video)
    return video


def percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}.1f} %"


def against(count: float, reference: float) -> str:
    return f"{count:.0f} ({percent(count / reference - 1, '+')})"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"## {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n", flush=True)
