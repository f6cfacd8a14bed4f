"""Names for the colours of pixels. SigLIP alone takes a crop's background for the thing's colour."""

import cv2
import numpy as np

from cow_nav.geometry import Array

# Each name, up to a hue in degrees.
_HUES = {
    14: "red",
    42: "orange",
    68: "yellow",
    172: "green",
    258: "blue",
    300: "purple",
    338: "pink",
    361: "red",
}


def colour_fit(pixels: Array, name: str) -> float:
    """The share of RGB pixels (n, 3) of that colour, beside the share of the commonest."""
    hue, saturation, value = cv2.cvtColor(pixels[None] / np.float32(255), cv2.COLOR_RGB2HSV)[0].T
    by_hue = np.array(list(_HUES.values()))[np.searchsorted(list(_HUES), hue)]
    warm, faint = np.isin(by_hue, ("orange", "yellow")), saturation < 0.14
    rules = {
        "black": (value < 0.16) | ((saturation < 0.3) & (value < 0.27)),
        "white": faint & (value > 0.68),
        "grey": faint,
        "beige": warm & (saturation < 0.35) & (value > 0.5),
        "brown": (by_hue == "orange") & ((value < 0.62) | (saturation < 0.6)),
        "pink": (by_hue == "red") & (saturation < 0.45) & (value > 0.65),
    }
    names = np.select(list(rules.values()), list(rules), by_hue)
    return float(np.sum(names == name) / np.unique(names, return_counts=True)[1].max())
