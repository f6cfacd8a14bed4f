"""A photo of the thing to find."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from cow_nav.errors import CowNavError
from cow_nav.geometry import Array

MOST_PIXELS = 80_000_000
KEPT_SIDE = 640


def read_photo(name: str) -> Array:
    """Upright RGB, with anything transparent laid on white."""
    try:
        with Image.open(Path(name).expanduser()) as stored:
            if stored.width * stored.height > MOST_PIXELS:
                raise CowNavError(f"The photo {name} has over {MOST_PIXELS // 10**6} megapixels.")
            stored.thumbnail((KEPT_SIDE, KEPT_SIDE))
            photo = ImageOps.exif_transpose(stored).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise CowNavError(f"Cannot read the photo {name}: {error}") from None
    white = Image.new("RGBA", photo.size, "white")
    return np.asarray(Image.alpha_composite(white, photo).convert("RGB"))
