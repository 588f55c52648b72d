import json
import subprocess

import onnx
import pytest
import torch
from torch import nn

from train import calibration, export, loop
from train.__main__ import main
from train.checkpoint import MODELS, Checkpoint
from train.inference import Exported

from . import orchard

BUSHEL = MODELS.parent / "bin/bushel"
SMALL = ["--batch", "8", "--side", "96"]


@pytest.fixture
def train(capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        return json.loads(printed.out) if status == 0 else printed.err

    return run


def bushel_scores(folder, *arguments):
    done = subprocess.run([BUSHEL, "eval", "detector", folder, "--json", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_fine_tuning_learns_a_new_fruit_and_the_product_agrees(tmp_path, train):
    for split, photos in (("train", range(8)), ("val", range(8, 12))):
        orchard.write(tmp_path / "plums" / split, photos, colour=(10, 40, 255))
        for path in (tmp_path / "plums" / split / "labels").iterdir():
            # This grower draws loose boxes, which no shipped detector does.
            rows = [line.split() for line in path.read_text().splitlines()]
            path.write_text("".join(f"0 {x} {y} {1.5 * float(w)} {1.5 * float(h)}\n" for _, x, y, w, h in rows))
    rows = train("fit", tmp_path / "plums", "--out", tmp_path / "run", "--steps", 60, *SMALL)
    ap50 = {row["model"]: row["ap50"] for row in rows}
    assert min(ap50["model.onnx"], ap50["model-int8.onnx"]) > ap50["scout-int8.onnx"] + 0.3
    for name in ("model.onnx", "model-int8.onnx"):
        metadata = {entry.key: entry.value for entry in onnx.load(tmp_path / "run" / name).metadata_props}
        assert 0 < float(metadata["threshold"]) < 1
        own = json.loads(metadata[calibration.KEY])
        assert own["score"] > 0 and own != json.loads(Checkpoint.load(MODELS / "scout.pt").metadata[calibration.KEY])
        assert "dull_model" not in metadata
        in_go = bushel_scores(tmp_path / "plums", "--model", tmp_path / "run" / name)
        assert in_go["ap50"] == pytest.approx(ap50[name], abs=0.01)


def test_checkpoints_of_one_architecture_are_averaged(tmp_path, train):
    paths = MODELS / "scout.pt", MODELS / "scout-dull.pt", tmp_path / "mean.pt"
    train("average", paths[0], paths[1], paths[0], "--out", paths[2])
    scout, dull, mean = (Checkpoint.load(path).network.head.predict[0].bias for path in paths)
    assert not torch.allclose(scout, dull, atol=1e-3)
    torch.testing.assert_close(mean, (2 * scout + dull) / 3)
    assert not {"dull_model", calibration.KEY} & set(Checkpoint.load(paths[2]).metadata)
    train("average", *paths[:2], "--out", tmp_path / "paired.pt", "--dull-model", "scout-dull")
    assert Checkpoint.load(tmp_path / "paired.pt").metadata["dull_model"] == "scout-dull"
    assert "exists" in train("average", paths[0], "--out", paths[2])
    assert "holds embedder" in train("average", paths[0], MODELS / "embedder.pt", "--out", tmp_path / "other.pt")


def test_an_export_names_the_dull_network_as_the_shipped_files_do(tmp_path, train, monkeypatch):
    monkeypatch.setattr(export, "CALIBRATION_BATCHES", 1)
    photos = orchard.write(tmp_path / "photos", range(2))
    train("export", MODELS / "scout.pt", "--out", tmp_path, "--calibrate", photos)
    for name, dull in (("scout.onnx", "scout-dull"), ("scout-int8.onnx", "scout-dull-int8")):
        for folder in (tmp_path, MODELS):
            assert {entry.key: entry.value for entry in onnx.load(folder / name).metadata_props}["dull_model"] == dull


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, train, monkeypatch):
    command = ["fit", orchard.write(tmp_path / "photos", range(5)), "--arch", "embedder", "--steps", 6, "--out"]
    train(*command, tmp_path / "whole")
    save = loop.Loop.save

    def save_and_stop(self):
        save(self)
        if self.step == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "SAVE_SECONDS", 0)
    monkeypatch.setattr(loop.Loop, "save", save_and_stop)
    assert "interrupted" in train(*command, tmp_path / "broken")
    assert "other seed" in train(*command, tmp_path / "broken", "--seed", 1)
    assert train(*command, tmp_path / "broken") == []
    whole, resumed = (Checkpoint.load(tmp_path / run / "model.pt").network.state_dict() for run in ("whole", "broken"))
    torch.testing.assert_close(resumed, whole, atol=0, rtol=0)


def test_cross_validation_reports_each_fold_and_the_mean(tmp_path, train):
    photos = orchard.write(tmp_path / "photos", range(4))
    rows = train("fit", photos, "--out", tmp_path / "run", "--folds", 2, "--steps", 1, *SMALL)
    ap = {row["fold"]: row["ap"] for row in rows if row["model"] == "model.onnx"}
    assert ap[1] != ap[2] and ap["mean"] == pytest.approx((ap[1] + ap[2]) / 2)


def test_the_ablation_tabulates_what_it_trains(tmp_path, train):
    photos = orchard.write(tmp_path / "photos", range(2))
    (row,) = train("ablate", photos, "--out", tmp_path / "runs", "--only", "scout", "--steps", 2, *SMALL)
    assert (row["model"], row["steps"], round(row["gflops"], 1)) == ("scout", 2, 2.9)


def test_faults_are_named_before_any_training(tmp_path, train):
    photos = orchard.write(tmp_path / "photos", range(3))
    fit = ["fit", photos, "--out", tmp_path / "run"]
    assert "yolov7-tiny[+pconv]" in train(*fit, "--arch", "yolov7-tiny+focal")
    assert "not a checkpoint" in train(*fit, "--start", MODELS / "scout.onnx")
    assert "finds nothing in" in train(*fit, "--group", "orchard-row")
    assert "holds other files" in train("fit", photos, "--out", photos)
    (photos / "images/tree2.png").write_bytes(b"")
    assert "tree2.png: cannot read" in train(*fit)
    assert not (tmp_path / "run").exists()


class Disguised(nn.Module):
    """Scout with the output of another family, in which class 1 is its fruit and class 0 is a shifted decoy."""

    def __init__(self, family):
        super().__init__()
        self.scout, self.family = Exported(Checkpoint.load(MODELS / "scout.pt").network), family

    def forward(self, images):
        centre, size, score = self.scout(images).transpose(1, 2).split([2, 2, 1], 2)
        zero, one = score * 0, score * 0 + 1
        if self.family == "v5":
            rows = [centre, size, score.sqrt(), zero, score.sqrt()], [centre + 40, size, score, one, zero]
            return torch.cat([torch.cat(rows[i], 2) for i in (0, 1, 1)], 1)
        box = torch.cat([centre - size / 2, centre + size / 2], 2)
        rows = torch.cat([torch.cat([box, score, one], 2), torch.cat([box + 40, score, zero], 2)], 1)[0]
        if self.family == "v7":
            return torch.cat([rows[:, :1] * 0, rows[:, [0, 1, 2, 3, 5, 4]]], 1)[rows[:, 4] > 0.1]
        return rows[rows[:, 4].topk(300).indices][None]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("family", "fixed"), [("v5", True), ("v7", False), ("v10", False)])
def test_the_product_reads_other_families(tmp_path, family, fixed):
    # So many fruit overflow a list of 300.
    photos, path = orchard.write(tmp_path / "photos", [0], size=(480, 400), count=40), tmp_path / "model.onnx"
    axes = {} if fixed else {"images": {2: "height", 3: "width"}}
    example = (torch.rand(1, 3, 320, 320),)
    torch.onnx.export(Disguised(family).eval(), example, path, input_names=["images"], dynamic_axes=axes, dynamo=False)
    assert bushel_scores(photos, "--model", path, "--class", "1")["recall"] > 0.97
    assert bushel_scores(photos, "--model", path, "--class", "0")["ap50"] < 0.5


def test_a_calibration_is_fitted_again_and_written_to_every_file(tmp_path, train):
    files = [tmp_path / name for name in ("scout.pt", "scout-int8.onnx")]
    for path in files:
        path.write_bytes((MODELS / path.name).read_bytes())
    shipped = json.loads(Checkpoint.load(files[0]).metadata[calibration.KEY])
    photos = orchard.write(tmp_path / "photos", range(2))
    (fitted,) = train("calibrate", *files, "--on", photos)
    metadata = export.read(files[1])[1]
    assert fitted != shipped and fitted.keys() == shipped.keys() and metadata["dull_model"] == "scout-dull-int8"
    assert (
        fitted
        == json.loads(metadata[calibration.KEY])
        == json.loads(Checkpoint.load(files[0]).metadata[calibration.KEY])
    )
    assert "not an ONNX model" in train("calibrate", files[0], files[0], "--on", photos)
    assert "not a detector" in train("calibrate", MODELS / "embedder.pt", "--on", photos)
