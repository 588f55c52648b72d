"""Fits the probability that a track is a fruit, which the tracker reads from a model's metadata."""

import json
from dataclasses import astuple, fields
from random import Random

import numpy as np
from tqdm import tqdm

from .errors import InputError
from .inference import Network
from .photos import Photo
from .tracks import FRAMES, Track, film

KEY = "track_calibration"
CLIPS_PER_PHOTO, MOST_CLIPS = 8, 150
# What a detector without a calibration gets, in track/verdict/evidence.go. A fit to few fruit stays near it.
PRIOR = {"bias": 1, "score": 2.7, "presence": 1, "brevity": -2.5, "smallness": -4.5, "pixels": 0, "still": -1}
PRIOR_DEVIATION = 0.5


def calibrate(network: Network, photos: list[Photo], metadata: dict[str, str]) -> str:
    """Returns the value of KEY for a network with this metadata. It must not have learnt from the photos."""
    photos, random = [photo for photo in photos if photo.fruit_pixels], Random(0)
    if not photos:
        raise InputError("the photos to calibrate on have no labelled fruit")
    threshold = float(metadata["threshold"])
    sizes = float(metadata["min_fruit_pixels"]), float(metadata["max_fruit_pixels"])
    count = min(CLIPS_PER_PHOTO * len(photos), MOST_CLIPS)
    numbers = tqdm(range(count), "calibrating", leave=False, disable=None)
    clips = [film(network, photos[number * len(photos) // count], threshold, sizes, random) for number in numbers]
    random.seed(0)
    tracks = [track for clip in clips for frames in (1, FRAMES // 2, FRAMES) for track in clip.tracks(frames, random)]
    return json.dumps({name: round(value, 3) for name, value in regress(tracks).items()})


def regress(tracks: list[Track]) -> dict[str, float]:
    """Logistic regression by Newton's method."""
    names = ["bias", *(field.name for field in fields(Track)[:-1])]
    rows = np.array([(1, *astuple(track)) for track in tracks], float).reshape(-1, len(names) + 1)
    measures, true, prior = rows[:, :-1], rows[:, -1], np.array([PRIOR[name] for name in names], float)
    weights, precision = prior.copy(), PRIOR_DEVIATION**-2
    for _ in range(50):
        p = 0.5 + np.tanh(measures @ weights / 2) / 2
        curvature = measures.T * (p * (1 - p)) @ measures + precision * np.eye(len(names))
        step = np.linalg.solve(curvature, measures.T @ (true - p) + precision * (prior - weights))
        weights += step / max(1, np.abs(step).max())
    return dict(zip(names, weights.tolist(), strict=True))
