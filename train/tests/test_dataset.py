from pathlib import Path
from random import Random

import pytest
import torch
from PIL import Image

from train.dataset import Example, folds, hold_out, read_dataset
from train.errors import InputError
from train.labels import read_labels

from . import orchard

CLEAN = "0 0.5 0.5 0.2 0.4\n1 0.25 0.25 0.1 0.1\n"
BOXES = torch.tensor([[0.4, 0.3, 0.6, 0.7, 1], [0.2, 0.2, 0.3, 0.3, 1]])


def labels_of(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    return read_labels(tmp_path / "a.txt")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", " \r\n\r\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", ","),
        CLEAN.replace(" ", ", "),
        CLEAN.replace(" ", ";").replace(".", ","),
        "Labels of row 3\nclass x y w h\n" + CLEAN,
        "0 0.4 0.3 0.6 0.5 0.5 0.7\n1 0.25 0.25 1e-1 .1",
    ],
)
def test_labels_as_people_save_them(tmp_path, text):
    torch.testing.assert_close(labels_of(tmp_path, text), BOXES)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (CLEAN + "0 320 200 30 30", "line 3: .* not in pixels"),
        ("0 0.5 0.5 0.1", "has 4 columns"),
        ("apple 0.5 0.5 0.1 0.1", "line 1: expected numbers"),
        ("apple 320 200 30 30", "line 1: expected numbers"),
        ("0 0.5 nan 0.1 0.1", "expected a class number"),
        ("0 0.5 0.5 0.1 0.1 17", "certainty"),
    ],
)
def test_bad_labels_are_explained(tmp_path, text, fault):
    with pytest.raises(InputError, match=fault):
        labels_of(tmp_path, text)


def test_mangled_labels_give_sound_boxes_or_a_message(tmp_path):
    random = Random(0)
    for _ in range(500):
        text = list(CLEAN)
        for _ in range(random.randint(1, 4)):
            text[random.randrange(len(text))] = random.choice(["", "inf", "e99", *'-9,;" \n\0é'])
        try:
            fruit = labels_of(tmp_path, "".join(text))
        except InputError:
            continue
        assert ((fruit >= 0) & (fruit <= 1)).all() and (fruit[:, 2:4] > fruit[:, :2]).all()


@pytest.mark.parametrize(
    "layout", [("", ""), ("images", "labels"), ("{}/images", "{}/labels"), ("Images/{}", "labels/{}")]
)
def test_every_layout_holds_out_the_same_photos(tmp_path, layout):
    for split, photos in (("train", range(4)), ("valid", [10])):
        orchard.write(tmp_path, photos, *(part.format(split) for part in layout))
    training, validation = hold_out(read_dataset(tmp_path).examples)
    assert [len(example.fruit) for example in training] == [5] * 4
    assert [example.photo.name for example in validation] == ["tree10.png"]


@pytest.mark.parametrize(("name", "text"), [("classes.txt", "Apple\nleaf\n"), ("data.yaml", "names: [Apple, leaf]")])
def test_a_class_is_chosen_by_name(tmp_path, name, text):
    orchard.write(tmp_path, [0], "", "")
    (tmp_path / "tree0.txt").write_text(CLEAN)
    (tmp_path / name).write_text(text)
    data = read_dataset(tmp_path, ["apple"])
    assert data.classes == ["Apple"]
    torch.testing.assert_close(data.examples[0].fruit, BOXES[:1])
    with pytest.raises(InputError, match="the classes are Apple, leaf"):
        read_dataset(tmp_path, ["pear"])


def test_a_photo_is_turned_as_its_labeller_saw_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "a.JPG", exif=exif)
    (tmp_path / "a.txt").write_text(CLEAN)
    assert read_dataset(tmp_path).examples[0].open().size == (20, 40)


def test_folds_cover_every_photo_and_cut_no_tree():
    random = Random(0)
    for _ in range(200):
        trees = random.randint(2, 12)
        names = [f"tree{tree}-{view}.jpg" for tree in range(trees) for view in range(random.randint(1, 9))]
        count = random.randint(2, trees)
        cut = folds([Example(Path(name), Path(), "", BOXES) for name in names], count, r"tree\d+")
        assert len(cut) == count
        assert [example.photo.name for fold in cut for example in fold] == names
        assert sum(len({example.photo.name.split("-")[0] for example in fold}) for fold in cut) == trees


def test_roboflow_copies_of_a_photo_stay_together():
    names = ["a_jpg.rf.01.jpg", "a_jpg.rf.ff.jpg", "a_jpg.rf.9c.jpg", "b_jpg.rf.02.jpg"]
    assert list(map(len, folds([Example(Path(name), Path(), "", BOXES) for name in names], 2))) == [3, 1]
