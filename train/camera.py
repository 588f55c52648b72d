"""What a drone's camera and video encoder make of a picture.

A detector that has seen only sharp photos knows fruit by a fine texture, which is the first thing that video loses.
"""

import io
from random import Random

from PIL import Image, ImageFilter

# The sensor's pixels for each of the picture's: a far drone's video is enlarged, and a near one's reduced.
COARSEST, FINEST = 0.6, 1.5
SMEARED_SHARE = 0.5  # half of the rest are sharpened
LONGEST_SMEAR, WIDEST_SMEAR = 1.2, 0.6  # deviations in the sensor's pixels, across and down
# WebP codes a picture much as H.264 does, with predicted blocks and smoothed seams. JPEG stands for stills.
WEBP_SHARE, WEBP_QUALITY, JPEG_QUALITY = 0.75, (5, 75), (35, 95)


def record(picture: Image.Image, random: Random, zoom: float = 0) -> Image.Image:
    """Zoom is the sensor's pixels for each of the picture's, or 0 for any."""
    zoom = zoom or COARSEST * (FINEST / COARSEST) ** random.random()
    sensed = picture.resize((round(picture.width * zoom), round(picture.height * zoom)), Image.Resampling.BILINEAR)
    if random.random() < SMEARED_SHARE:
        smear = random.uniform(0.2, LONGEST_SMEAR), random.uniform(0.2, WIDEST_SMEAR)
        sensed = sensed.filter(ImageFilter.GaussianBlur(smear))
    elif random.random() < 0.5:
        sensed = sensed.filter(ImageFilter.UnsharpMask(random.uniform(0.7, 2), random.randrange(150), 0))
    file = io.BytesIO()
    if random.random() < WEBP_SHARE:
        sensed.save(file, "WEBP", quality=random.randint(*WEBP_QUALITY), method=0)
    else:
        sensed.save(file, "JPEG", quality=random.randint(*JPEG_QUALITY))
    return Image.open(file).resize(picture.size, random.choice([Image.Resampling.BILINEAR, Image.Resampling.BICUBIC]))
