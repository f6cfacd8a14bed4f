"""Names for the colours of pixels. SigLIP alone is misled by a crop's background."""

import cv2
import numpy as np

from cow_nav.geometry import Array

# People's names for colours overlap. Each has a range of hue (degrees), of saturation and of
# value, and fades out over `_FADE` beyond it.
_ANY = (0, 360)
_NAMES = {
    "red": ((345, 372), (0.5, 1), (0.25, 1)),
    "orange": ((18, 38), (0.6, 1), (0.6, 1)),
    "yellow": ((46, 66), (0.45, 1), (0.45, 1)),
    "green": ((75, 168), (0.22, 1), (0.18, 1)),
    "blue": ((180, 252), (0.24, 1), (0.2, 1)),
    "purple": ((265, 300), (0.24, 1), (0.2, 1)),
    "pink": ((312, 356), (0.18, 0.6), (0.55, 1)),
    "brown": ((14, 40), (0.35, 0.85), (0.18, 0.65)),
    "beige": ((25, 55), (0.18, 0.42), (0.55, 1)),
    "white": (_ANY, (0, 0.12), (0.66, 1)),
    "grey": (_ANY, (0, 0.14), (0.3, 0.7)),
    "black": (_ANY, (0, 1), (0, 0.14)),
}
_FADE = np.array([10, 0.1, 0.14])
_MIDDLES, _HALVES = np.mean([*_NAMES.values()], 2), np.ptp([*_NAMES.values()], 2) / 2

WHITE_PERCENTILE, WHITE, MOST_GAIN = 99, 220, 2.6


def in_white_light(image: Array) -> Array:
    """Undoes dim or tinted light, by taking the brightest of each channel for white."""
    brightest = np.percentile(image[::16, ::16], WHITE_PERCENTILE, axis=(0, 1)) + 1
    gains = (max(brightest.max(), WHITE) / brightest).clip(1, MOST_GAIN)
    return cv2.LUT(image, (np.arange(256)[:, None, None] * gains).clip(0, 255).astype(np.uint8))


def colour_fit(pixels: Array, name: str) -> float:
    """The share of RGB pixels (n, 3) of that colour, beside the share of the commonest."""
    hsv = cv2.cvtColor(pixels[:, None] / np.float32(255), cv2.COLOR_RGB2HSV)
    offsets = np.abs(hsv - _MIDDLES)
    offsets[..., 0] = np.minimum(offsets[..., 0], 360 - offsets[..., 0])
    shares = (1 - (offsets - _HALVES) / _FADE).clip(0, 1).prod(2).sum(0)
    return float(shares[list(_NAMES).index(name)] / (shares.max() + 1e-6))
