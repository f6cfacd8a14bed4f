"""Cut an image into OWL-ViT's patches, and choose the ones worth running."""

import cv2
import numpy as np

from cow_nav.geometry import Array

PATCH = 32
GRID = 24

# Mean gradient, in grey levels, below which a patch is blank paint.
BLANK_EDGES = 0.6


def fit_canvas(image: Array) -> Array:
    """Scale to whole patches with the long side filling the canvas, as in OWL-ViT's training."""
    scale = GRID / max(image.shape[:2])
    rows, columns = (max(1, round(side * scale)) * PATCH for side in image.shape[:2])
    shrinks = columns < image.shape[1]
    return cv2.resize(
        image, (columns, rows), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    )


def cut_patches(canvas: Array) -> tuple[Array, Array]:
    """The patches (n, 32, 32, 3) in reading order, and the place of each in the full grid."""
    rows, columns = canvas.shape[0] // PATCH, canvas.shape[1] // PATCH
    patches = canvas.reshape(rows, PATCH, columns, PATCH, 3).swapaxes(1, 2)
    places = np.arange(GRID * GRID).reshape(GRID, GRID)[:rows, :columns]
    return patches.reshape(-1, PATCH, PATCH, 3), places.ravel()


def busiest_patches(canvas: Array, interest: Array | None, budget: int) -> Array:
    """Indices of up to `budget` patches, by their edges times the most `interest` in them."""
    grid = (canvas.shape[1] // PATCH, canvas.shape[0] // PATCH)
    small = cv2.resize(canvas, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    gradient = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    edges = cv2.resize(gradient.astype(np.float32), grid, interpolation=cv2.INTER_AREA).max(2)
    worth = np.sqrt(edges)
    if interest is not None:
        cells = cv2.resize(interest, (grid[0] * 8, grid[1] * 8), interpolation=cv2.INTER_NEAREST)
        worth *= cells.reshape(grid[1], 8, grid[0], 8).max((1, 3))
    # The model needs a thing's plain middle and surroundings, as well as its outline.
    worth += 2 * cv2.blur(worth, (3, 3))
    chosen = np.argsort(-worth, axis=None, kind="stable")[:budget]
    busy = edges.ravel()[chosen] > BLANK_EDGES
    busy[0] = True
    return np.sort(chosen[busy])
