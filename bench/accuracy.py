"""Measures how well bushel counts, and prints the figures as Markdown. Flights are filmed on first use."""

import argparse
import hashlib
import json
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import Any

from common import DATA, DETECTOR, H264, PEER, against, bushel, percent, run, table, transcode
from make_flights import FLIGHTS, PATHS, Recording, Season
from sizes import report as report_sizes
from walks import report as report_walks

CUT_FRAMES = 45  # 1.5 s
STILLS = 8
COPIES = {
    "H.265": ("h265.mp4", "-c:v libx265 -preset ultrafast -crf 16 -x265-params log-level=error"),
    "H.264, open GOPs": ("open-gop.mp4", f"{H264} -bf 3 -x264-params open-gop=1:keyint=30"),
    "H.264, a single GOP": ("one-gop.mp4", f"{H264} -x264-params keyint=infinite:scenecut=0"),
    **{f"Remuxed to {kind.upper()}": (f"remuxed.{kind}", "-c copy") for kind in ("mov", "mkv", "ts")},
}


@dataclass
class Study:
    seasons: list[Season]
    tracks: Path
    walks: Path
    clip: Path
    labelled: Path
    only: list[str] | None
    scratch: Path
    results: dict[tuple[object, ...], Any] = field(default_factory=dict)

    def names(self, *usual: str) -> list[str]:
        return self.only or list(usual)

    def score(self, flight: Recording, *options: str, video: Path | None = None) -> Any:
        """What `eval tracks` makes of a count of the flight, or of a copy, and the digest of its tracks."""
        key = (video or flight.video, *options)
        if key not in self.results:
            tracks = self.scratch / "tracks.txt"
            count = bushel("count", *key, "--tracks", tracks)["count"]
            scores = bushel("eval", "tracks", flight.tracks, tracks)
            if scores["count"] != count:
                raise SystemExit(f"{key[0]} counts {count}, but its tracks hold {scores['count']} identities")
            self.results[key] = {**scores, "digest": hashlib.sha256(tracks.read_bytes()).digest()}
        return self.results[key]

    def copy(self, flight: Recording, name: str, options: str) -> Path:
        """A copy of a flight, made by ffmpeg with these options, and kept beside it."""
        return transcode(flight.video, flight.video.parent / "copies", name, options)

    def by_seed(self) -> list[str]:
        return [f"Seed {season.seed}" for season in self.seasons]


def walks(study: Study) -> None:
    report_walks(study.walks, study.clip, study.scratch)


def flights(study: Study) -> None:
    names = study.names(*FLIGHTS)
    scores = {name: [study.score(season.flight(name)) for season in study.seasons] for name in names}
    seeds = list(zip(*scores.values(), strict=True))
    errors = [[abs(s["count_error"]) for s in seed] for seed in seeds]
    rows = [
        [name, *(f"{s['count']} for {s['true_count']} ({percent(s['count_error'], '+')})" for s in row)]
        for name, row in scores.items()
    ]
    rows.append(["Mean absolute error", *(percent(mean(seed)) for seed in errors)])
    rows.append(["Worst", *(percent(max(seed)) for seed in errors)])
    if all(path in names for path in PATHS):
        counts = zip(*([s["count"] for s in scores[path]] for path in PATHS), strict=True)
        rows.append(["Highest over lowest of the five paths", *(percent(max(c) / max(min(c), 1) - 1) for c in counts)])
    table("Count against the truth", ["Flight", *study.by_seed()], rows)

    fruit = {name: [s["fruit"] for s in row] for name, row in scores.items()}
    rows = [[name, *(f"{f['f1']:.3f}, {percent(f['doubled'])}" for f in row)] for name, row in fruit.items()]
    f1, doubled = ([[s["fruit"][key] for s in seed] for seed in seeds] for key in ("f1", "doubled"))
    rows.append(["Mean", *(f"{mean(f):.3f}, {percent(mean(d))}" for f, d in zip(f1, doubled, strict=True))])
    rows.append(["Worst", *(f"{min(f):.3f}, {percent(max(d))}" for f, d in zip(f1, doubled, strict=True))])
    table("F1 of counted against labelled apples, and apples with two identities", ["Flight", *study.by_seed()], rows)


TRACKING = ("Truth", "Count", "IDF1", "MOTA", "HOTA", "Switches")


def tracking(s: Any) -> list[object]:
    shares = (f"{s[key]:.3f}" for key in ("idf1", "mota", "hota"))
    return [s["true_count"], against(s["count"], s["true_count"]), *shares, s["id_switches"]]


def every_frame(study: Study) -> None:
    rows = (
        [name, season.seed, *tracking(study.score(season.flight(name), "--every-frame"))]
        for name in study.names("steady", "wander")
        for season in study.seasons
    )
    table("Tracks with `--every-frame`", ["Flight", "Seed", *TRACKING], rows)


def cut(study: Study) -> None:
    rows, name = [], study.names("steady")[0]
    for season in study.seasons:
        flight = season.flight(name)
        whole, first = study.score(flight)["count"], flight.frames // 2
        drop = rf"-vf select=not(between(n\,{first}\,{first + CUT_FRAMES - 1}))"
        gap = study.copy(flight, "gap.mp4", f"{drop} -fps_mode passthrough {H264}")
        splice = study.copy(flight, "splice.mp4", f"{drop},setpts=N/FRAME_RATE/TB {H264}")
        videos = (study.copy(flight, "whole.mp4", H264), gap, splice)
        rows.append([season.seed, whole, *(against(bushel("count", video)["count"], whole) for video in videos)])
    header = ["Seed", "Whole", "Only re-encoded", "Cut, timestamps kept", "Cut, timestamps closed up"]
    table(f"{CUT_FRAMES} frames cut out of {name}", header, rows)


def link(study: Study) -> None:
    truths = sorted(study.tracks.glob("grapemots-*/gt.txt"))
    if not truths:
        raise SystemExit(f"{study.tracks} has no grapemots-*/gt.txt; docs/evaluation.md says where to get them")
    detections, result, scores = study.scratch / "detections.txt", study.scratch / "linked.txt", {}
    labels = study.scratch / "labels.txt"
    for truth in truths:
        # These files count pixels from 0. Sorting by place keeps the order of the rows from giving the identities away.
        cells = (line.split(",") for line in truth.read_text().split())
        boxes = sorted((int(r[0]), f"{float(r[2]) + 1},{float(r[3]) + 1},{r[4]},{r[5]}", r[1]) for r in cells)
        detections.write_text("".join(f"{frame},-1,{box},1,-1,-1,-1\n" for frame, box, _ in boxes))
        labels.write_text("".join(f"{frame},{identity},{box}\n" for frame, box, identity in boxes))
        bushel("link", detections, "--size", "3840x2160", "--fps", 15, "--tracks", result)
        scores[truth.parent.name] = bushel("eval", "tracks", labels, result)
    true_count, count = (sum(s[key] for s in scores.values()) for key in ("true_count", "count"))
    rows = [[name, *tracking(s)] for name, s in scores.items()]
    rows.append(["All", true_count, against(count, true_count), "", "", "", ""])
    table("`link` on true boxes from real drone flights, identities withheld", ["Sequence", *TRACKING], rows)


def deepsort(study: Study) -> None:
    season, names = study.seasons[0], study.names(*PATHS)
    rows = ([name, *tracking(study.score(season.flight(name), "--tracker", "deepsort"))] for name in names)
    table(f"Baseline: `--tracker deepsort`, seed {season.seed}", ["Flight", *TRACKING], rows)


def peer(study: Study) -> None:
    season, rows = study.seasons[0], []
    for name in study.names(*PATHS):
        flight = season.flight(name)
        found = json.loads(run(*PEER, flight.video))
        rows.append([name, flight.count, *(against(found[key], flight.count) for key in ("identities", "lasting"))])
    header = ["Flight", "Truth", "All identities", "Those seen on 10 frames"]
    table(f"Baseline: Ultralytics BoT-SORT with the same detector, seed {season.seed}", header, rows)


def commented(model: Path, folder: Path) -> Path:
    """The same network in other bytes. Protocol buffers merge when joined, so one more metadata entry can follow."""

    def delimited(number: int, value: bytes) -> bytes:
        return bytes([number << 3 | 2, len(value)]) + value  # one byte each: below field 16, and 128 bytes

    metadata_props, copy = 14, folder / "commented.onnx"
    copy.write_bytes(model.read_bytes() + delimited(metadata_props, delimited(1, b"comment") + delimited(2, b"a copy")))
    return copy


def copies(study: Study) -> None:
    season, name = study.seasons[0], study.names("steady")[0]
    flight = season.flight(name)
    original = study.score(flight)
    del study.results[(flight.video,)]
    scores = {"The same file again": study.score(flight)}
    scores |= {label: study.score(flight, video=study.copy(flight, *copy)) for label, copy in COPIES.items()}
    pairs = {label: (s, original) for label, s in scores.items()}
    # Only on a CPU is the int8 detector the default.
    cpu = ("--device", "cpu")
    given = study.score(flight, *cpu, "--model", str(commented(DETECTOR, study.scratch)))
    pairs["`model-copy`: the detector with a comment added, by `--model`"] = (given, study.score(flight, *cpu))
    rows = (
        [label, against(s["count"], base["count"]), "yes" if s["digest"] == base["digest"] else "no"]
        for label, (s, base) in pairs.items()
    )
    title = f"Copies of {name}, seed {season.seed}, which counts {original['count']}"
    table(title, ["Copy", "Count", "Identical tracks"], rows)


def stills(study: Study) -> None:
    # Photos that follow each other by name may be of neighbouring trees, and so truly share fruit.
    # The last ones look most alike, which is what tempts a counter to merge them.
    source = study.seasons[0].photos
    photos = sorted(source.glob("images/*"))[::2][-STILLS:]
    if len(photos) < STILLS:
        raise SystemExit(f"{source} has too few photos in images/; docs/evaluation.md says where to get them")

    def count(*together: Path) -> int:
        with tempfile.TemporaryDirectory(dir=study.scratch) as folder:
            for photo in together:
                shutil.copyfile(photo, Path(folder, photo.name))
            return int(bushel("count", Path(folder))["count"])

    alone = sum(count(photo) for photo in photos)
    rows = [[len(photos), alone, against(count(*photos), alone)]]
    table("Stills of different trees", ["Photos", "Sum of each alone", "As one folder"], rows)


def survey(study: Study) -> None:
    rows = []
    for season in study.seasons:
        folder = season.survey()
        truth = json.loads((folder / "truth.json").read_text())
        options = ("--orchard", folder / "orchard.geojson", "--hand-counts", folder / "hand-counts.csv")
        found = bushel("count", *sorted(folder.glob("*.MP4")), *options)["orchard"]
        fruit = truth["on_flown_rows"] / truth["coverage"]
        visible = [truth["visible"], against(found["visible"], truth["visible"])]
        forecast = [round(fruit), against(found["fruit"], fruit), f"{found['fruit_low']} to {found['fruit_high']}"]
        rows.append([season.seed, *visible, f"{found['coverage']:.3f} for {truth['coverage']}", *forecast])
    header = ["Seed", "Truly visible", "`visible`", "`coverage`", "True fruit", "`fruit`", "95 % interval"]
    table("A survey of eight overlapping flights", header, rows)


def sizes(study: Study) -> None:
    report_sizes(study.walks, study.labelled, study.scratch)


def main() -> None:
    usual = (walks, flights, every_frame, cut, link, deepsort, copies, stills, survey, sizes)
    sections = {section.__name__.replace("_", "-"): section for section in (*usual, peer)}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sections", nargs="+", choices=sections, help="default: all but peer, which installs Ultralytics")
    add("--seeds", nargs="+", type=int, default=[3600, 3800, 4000], help="100 or more apart, or they share rows")
    add("--only", nargs="+", choices=FLIGHTS, help="flights to use instead of each section's own")
    add("--photos", type=Path, default=DATA / "walls", help="what make_walls.py wrote")
    add("--tracks", type=Path, default=DATA / "tracks", help="folder with grapemots-*/gt.txt")
    add("--walks", type=Path, default=DATA / "walks", help="folder of WALK.mp4, each with its WALK.json")
    add("--clip", type=Path, default=DATA / "clips/clusters.mp4", help="real video without labels, to change")
    add("--labelled", type=Path, default=DATA / "photos", help="folder of SET/test, each with images/ and labels/")
    args = parser.parse_args()
    seasons = [Season.cached(args.photos, seed) for seed in args.seeds]
    with tempfile.TemporaryDirectory() as scratch:
        study = Study(seasons, args.tracks, args.walks, args.clip, args.labelled, args.only, Path(scratch))
        for section in [sections[name] for name in args.sections] if args.sections else usual:
            section(study)


if __name__ == "__main__":
    main()
