"""Download the weights and derive the files that the CPU runs. Run as a process of its own."""

import sys
import warnings
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import onnx
import skimage.data
import torch
from rich.console import Console
from transformers import AutoTokenizer

from cow_nav.cache import derived_file
from cow_nav.geometry import Array
from cow_nav.localization.models.catalog import EXPORT_FOLDER, EXPORTS, OWL_WEIGHTS, TOKENIZER
from cow_nav.localization.models.networks import NETWORKS, TextTower
from cow_nav.localization.models.quantize import quantize
from cow_nav.localization.patches import cut_patches


def _calibration(network: str) -> tuple[Array, Array]:
    """Inputs made from the photographs that ship inside scikit-image."""
    photos = [getattr(skimage.data, name)() for name in ("astronaut", "coffee", "cat", "rocket")]
    if network == "owl-image":
        squares = [cv2.resize(photo, (384, 384)) for photo in photos]
        return cut_patches(np.block([[[squares[0]], [squares[1]]], [[squares[2]], [squares[3]]]]))
    crops = [part for photo in photos for part in (photo, photo[90:210, 140:260], photo[150:])]
    queries = np.random.default_rng(0).normal(0, 512**-0.5, (2, 512)).astype(np.float32)
    return np.array([cv2.resize(crop, (224, 224)) for crop in crops]), queries


def _write(name: str, path: Path) -> None:
    if name == TOKENIZER:
        AutoTokenizer.from_pretrained(OWL_WEIGHTS).backend_tokenizer.save(str(path))
        return
    name = Path(name).stem
    network = NETWORKS[name]().eval()
    is_text = isinstance(network, TextTower)
    inputs = [f"input{index}" for index in range(len(network.example))]
    axes = {key: [0, 1] if is_text else [0] for key in inputs}
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            network.example,
            path,
            input_names=inputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    # Text runs once a search, so it keeps its full precision.
    if not is_text:
        model = onnx.load(path)
        quantize(model, dict(zip(inputs, _calibration(name), strict=True)))
        onnx.save(model, path)


def main() -> None:
    console = Console(stderr=True)
    for number, name in enumerate(EXPORTS, 1):
        console.print(f"Preparing the models, once only ({number}/{len(EXPORTS)}): {name}")
        try:
            derived_file(f"{EXPORT_FOLDER}/{name}", partial(_write, name))
        except (OSError, RuntimeError) as error:
            print(f"{name}: {str(error).strip().splitlines()[0]}")
            sys.exit(1)


if __name__ == "__main__":
    main()
