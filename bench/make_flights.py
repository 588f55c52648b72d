"""Films the ten standard flights and the survey of one seed, apart from those that OUT already holds."""

import argparse
import json
import os
import subprocess
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bushel-flights"

PATHS = ("steady", "fast", "hover", "return", "wander")  # all over one row
FLIGHTS = {  # what each flight adds to the seed, and its options
    **{path: (0, f"--path {path}") for path in PATHS},
    "low-rate": (1, "--fps 5"),
    "live": (2, "--path return --height 720 --mbits 1.5"),
    "far": (3, "--path fast --distance 5"),
    "close": (5, "--distance 1 --count 3 --shoots 0"),
    "4k": (4, "--path fast --height 2160 --mbits 40"),
}


@dataclass(frozen=True)
class Recording:
    video: Path
    tracks: Path
    count: int
    frames: int


@dataclass(frozen=True)
class Season:
    """The flights of one seed. Each is filmed when first asked for."""

    photos: Path
    seed: int
    folder: Path

    @staticmethod
    def cached(photos: Path, seed: int) -> "Season":
        """Other photos give other flights, so their names are part of the folder's."""
        names = " ".join(sorted(path.name for path in photos.glob("images/*")))
        return Season(photos, seed, CACHE / f"seed{seed}-{zlib.crc32(names.encode()):08x}")

    def flight(self, name: str) -> Recording:
        video = self.folder / f"{name}.mp4"
        if not video.with_suffix(".truth.json").exists():
            offset, options = FLIGHTS[name]
            self._film("make_flight.py", video, "--seed", str(self.seed + offset), *options.split())
        truth = json.loads(video.with_suffix(".truth.json").read_text())
        return Recording(video, video.with_suffix(".gt.txt"), truth["count"], truth["frames"])

    def survey(self) -> Path:
        folder = self.folder / "survey"
        if not (folder / "truth.json").exists():
            self._film("make_survey.py", folder, "--seed", str(self.seed))
        return folder

    def _film(self, script: str, out: Path, *options: str) -> None:
        """A process of its own keeps this one small, since a child's peak memory starts at its parent's."""
        if not (self.photos / "images").is_dir():
            raise SystemExit(f"{self.photos} has no images/; docs/evaluation.md says where to get the photos")
        print("Filming", out, file=sys.stderr)
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, str(Path(__file__).with_name(script)), str(self.photos), str(out), *options]
        subprocess.run(command, check=True, stdout=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="folder with images/ and labels/")
    parser.add_argument("out", type=Path)
    parser.add_argument("seed", type=int, nargs="?", default=0)
    args = parser.parse_args()
    season = Season(args.photos, args.seed, args.out)
    for name in FLIGHTS:
        season.flight(name)
    season.survey()
