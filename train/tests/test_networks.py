from random import Random

import numpy as np
import pytest
import torch

from train.boxes import centres, corners, diameters, iou, suppress
from train.checkpoint import Checkpoint
from train.dataset import read_dataset
from train.evaluate import match, summarise
from train.export import write_float
from train.inference import from_onnx, from_torch
from train.losses import box_loss, detection_loss
from train.mosaic import Mosaics
from train.networks import PUBLISHED, Architecture, ablation
from train.photos import decode
from train.pseudo_labels import add_distant

from . import orchard


@pytest.mark.parametrize("name", ablation())
def test_every_weight_of_every_architecture_learns(name):
    torch.manual_seed(0)
    architecture = Architecture.named(name)
    network = architecture.build()
    fruit = torch.tensor([[[10.0, 12, 34, 38, 1], [0, 0, 0, 0, 0]]] * 2)
    detection_loss(network(torch.rand(2, 3, 64, 64)), fruit, 64, architecture).backward()
    assert all(weight.grad.isfinite().all() for weight in network.parameters())


@pytest.mark.parametrize(("name", "millions"), [("yolov7-tiny", 6.01), ("yolov7-tiny-pde", 4.67)])
def test_sizes_are_the_published_ones(name, millions):
    assert round(sum(p.numel() for p in Architecture.named(name).build().parameters()) / 1e6, 2) == millions


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_detectors_export_for_any_size(tmp_path, name):
    torch.manual_seed(0)
    model, pixels = Checkpoint.fresh(name), torch.rand(1, 3, 96, 160)
    model.network(torch.rand(2, 3, 64, 64))
    write_float(model, tmp_path / "model.onnx")
    exported = from_onnx(tmp_path / "model.onnx")(pixels)
    torch.testing.assert_close(exported, from_torch(model.network)(pixels), atol=1e-2, rtol=1e-3)


def test_eiou_adds_distance_and_size_to_the_overlap():
    box, truth = torch.tensor([0.0, 0, 4, 2]), torch.tensor([0.0, 0, 2, 2])
    assert box_loss("eiou", box, truth) == pytest.approx(0.5 + 1 / 20 + 4 / 16, abs=1e-4)


def test_boxes_follow_the_fruit_through_a_mosaic(tmp_path):
    photos = decode(read_dataset(orchard.write(tmp_path, range(3))).examples)
    pixels, fruit = Mosaics(photos, 128, (16, 40)).batch(32, Random(0))
    picture, place = (diameters(fruit) > 12).nonzero().T
    x, y = centres(fruit[picture, place]).long().T
    red, green, _ = pixels[picture, :, y, x].float().T
    assert len(red) > 50 and (red > green).float().mean() > 0.97


def test_suppression_equals_the_plain_method():
    torch.manual_seed(0)
    detections = torch.cat([corners(torch.rand(1200, 2) * 150, 10 + torch.rand(1200, 2) * 10), torch.rand(1200, 1)], 1)
    kept, voters = detections[:0], []
    for row in detections[detections[:, 4].argsort(descending=True)]:
        owners = (iou(row, kept) > 0.5).nonzero()[:, 0]
        if not len(owners):
            kept, voters = torch.cat([kept, row[None]]), [*voters, [row]]
        elif iou(row, kept[owners[0]]) > 0.6:
            voters[owners[0]].append(row)
    for best, rows in zip(kept, map(torch.stack, voters), strict=True):
        best[:4] = rows[:, 4] @ rows[:, :4] / rows[:, 4].sum()
    assert max(map(len, voters)) > 2
    torch.testing.assert_close(suppress(detections), kept)


def test_scores_of_a_worked_example():
    truth = torch.tensor([[0.0, 0, 10, 10], [20, 0, 30, 10]])
    detections = torch.tensor([[0.0, 0, 10, 10], [0, 0, 10, 9], [20, 0, 30, 10]])
    scores = summarise(np.array([0.9, 0.8, 0.7]), match(detections, truth), 2)
    assert (scores.ap50, scores.f1, scores.balanced_score) == pytest.approx(((51 + 50 * 2 / 3) / 101, 0.8, 0.8))


def test_only_small_new_fruit_is_taken_for_distant():
    labelled = torch.tensor([[0.0, 0, 60, 60, 1]])
    part, large, faint = [9, 9, 30, 30, 0.9], [100, 0, 160, 60, 0.9], [0, 100, 20, 120, 0.16]
    fruit = add_distant(labelled, torch.tensor([part, large, faint, [70, 70, 90, 90, 0.325]]))
    torch.testing.assert_close(fruit[1:], torch.tensor([[70, 70, 90, 90, 0.5]]))
