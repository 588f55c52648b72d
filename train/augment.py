"""Photometric augmentation: other light, motion and sensors, for [N, 3, H, W] pictures in 0..1 on any device."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

BLURRED_SHARE = 0.12
NOISY_SHARE = 0.17
MOST_NOISE_VARIANCE = 0.025


def uniform(low: float, high: float, *shape: int, like: Tensor) -> Tensor:
    return torch.rand(shape, device=like.device) * (high - low) + low


def augment(pixels: Tensor, strength: float = 0.9) -> Tensor:
    pixels = relight(pixels, strength)
    for change, share in ((motion_blur, BLURRED_SHARE), (add_noise, NOISY_SHARE)):
        some = torch.randperm(len(pixels), device=pixels.device)[: round(share * len(pixels))]
        if len(some):
            pixels[some] = change(pixels[some])
    return pixels


def relight(pixels: Tensor, strength: float) -> Tensor:
    """Other cameras, cultivars and weather: hue, saturation, white balance, gamma, patchy shade, brightness, haze."""
    n = len(pixels)

    def amount(limit: float, channels: int = 1) -> Tensor:
        return uniform(-limit, limit, 2, n, channels, 1, 1, like=pixels).sum(0) * strength

    # Hue, saturation and white balance are linear, so one matrix a picture does all three in one pass.
    eye = torch.eye(3, device=pixels.device)
    hue, saturation = amount(0.3)[:, 0], (amount(0.5)[:, 0] - 0.1 * strength).exp()
    turned = (eye - 1 / 3) * hue.cos() + (eye.roll(1, 0) - eye.roll(-1, 0)) * hue.sin() / math.sqrt(3)
    matrix = (1 / 3 + turned * saturation) * amount(0.12, 3)[..., 0].exp()
    pixels = (matrix @ pixels.flatten(2)).view(pixels.shape).clamp_(1e-3, 1)
    pixels = pixels.log_().mul_((amount(0.5) + amount(0.1, 3) + 0.25 * strength).exp())
    shade = F.interpolate(torch.randn(n, 1, 7, 7, device=pixels.device), size=pixels.shape[2:], mode="bilinear")
    pixels = pixels.add_(((2 * shade).tanh() * amount(0.35) + amount(0.45) - 0.05 * strength).clamp(max=0.55)).exp_()
    haze = amount(0.22).clamp(min=0)
    return pixels.mul_(1 - haze).add_(haze * (0.45 + amount(0.08, 3))).clamp_(0, 1)


def motion_blur(pixels: Tensor) -> Tensor:
    """Smears each picture along a line of up to 7 pixels."""
    n = len(pixels)
    at = torch.arange(-3.0, 4.0, device=pixels.device)
    angle = uniform(0, math.pi, n, 1, 1, like=pixels)
    along = (at * angle.cos() + at[:, None] * angle.sin()) / uniform(0.6, 3, n, 1, 1, like=pixels)
    across = (at * angle.sin() - at[:, None] * angle.cos()) / uniform(0.4, 1.5, n, 1, 1, like=pixels)
    kernel = (-(along**2) - across**2).exp()
    kernel = (kernel / kernel.sum((1, 2), keepdim=True)).repeat_interleave(3, 0)[:, None]
    planes = F.pad(pixels, (3,) * 4, "replicate").flatten(0, 1)[None]
    return F.conv2d(planes, kernel, groups=3 * n).reshape(pixels.shape)


def add_noise(pixels: Tensor) -> Tensor:
    sigma = uniform(0, 1, len(pixels), 1, 1, 1, like=pixels) * math.sqrt(MOST_NOISE_VARIANCE)
    return (pixels + torch.randn_like(pixels) * sigma).clamp(0, 1)
