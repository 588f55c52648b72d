"""What the accuracy and speed scripts share: where the programs are, and Markdown."""

import json
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUSHEL = ROOT / "bin/bushel"
PEER = (ROOT / "bench/peer", ROOT / "models/scout-int8.onnx")
DATA = ROOT.parent / "shared/data"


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


def percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}.1f} %"


def against(count: float, reference: float) -> str:
    return f"{count:.0f} ({percent(count / reference - 1, '+')})"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"## {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n", flush=True)
