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
from tokenizers import Tokenizer
from transformers import AutoTokenizer, logging

from cow_nav.cache import derived_file
from cow_nav.geometry import Array
from cow_nav.localization.models import catalog
from cow_nav.localization.models.networks import NETWORKS, TextTower
from cow_nav.localization.models.quantize import quantize
from cow_nav.localization.patches import cut_patches

_CAPTIONS = ("a photo of a spoon", "a red wooden rocking chair", "the kitchen", "my pair of socks")


def _tokenizer(model: str) -> Tokenizer:
    if model == "siglip":
        tokenizer = Tokenizer.from_pretrained(catalog.WEIGHTS[model])
        tokenizer.enable_truncation(catalog.SIGLIP_TOKENS)
        tokenizer.enable_padding(pad_id=1, length=catalog.SIGLIP_TOKENS)
    else:  # CLIP's vocabulary is OWL-ViT's
        tokenizer = AutoTokenizer.from_pretrained(catalog.WEIGHTS["owl"]).backend_tokenizer
        tokenizer.enable_truncation(16 if model == "owl" else 77)
        tokenizer.enable_padding()
    return tokenizer


def _calibration(network: str) -> tuple[Array, ...]:
    """Typical inputs. The photographs ship inside scikit-image."""
    if network == "siglip-text":
        return (np.array([row.ids for row in _tokenizer("siglip").encode_batch(_CAPTIONS)]),)
    photos = [getattr(skimage.data, name)() for name in ("astronaut", "coffee", "cat", "rocket")]
    if network == "owl-image":
        squares = [cv2.resize(photo, (384, 384)) for photo in photos]
        return cut_patches(np.block([[[squares[0]], [squares[1]]], [[squares[2]], [squares[3]]]]))
    crops = [part for photo in photos for part in (photo, photo[90:210, 140:260], photo[150:])]
    if network == "siglip-image":
        return (np.array([cv2.resize(crop, (catalog.SIGLIP_SIDE,) * 2) for crop in crops]),)
    queries = np.random.default_rng(0).normal(0, 512**-0.5, (2, 512)).astype(np.float32)
    return np.array([cv2.resize(crop, (224, 224)) for crop in crops]), queries


def _write(name: str, path: Path) -> None:
    name = Path(name).stem
    if name.endswith("tokenizer"):
        _tokenizer(catalog.model_of(name)).save(str(path))
        return
    network = NETWORKS[name]().eval()
    is_short = isinstance(network, TextTower)
    inputs = [f"input{index}" for index in range(len(network.example))]
    axes = {key: [0, 1] if is_short else [0] for key in inputs}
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
    # A few tokens, once a search, can keep their full precision.
    if not is_short:
        model = onnx.load(path)
        quantize(model, dict(zip(inputs, _calibration(name), strict=True)))
        onnx.save(model, path)


def main() -> None:
    console = Console(stderr=True)
    logging.set_verbosity_error()  # each of SigLIP's towers reports the other's weights as unused
    names = sys.argv[1:]
    for number, name in enumerate(names, 1):
        console.print(f"Preparing the models, once only ({number}/{len(names)}): {name}")
        try:
            derived_file(f"{catalog.EXPORT_FOLDER}/{name}", partial(_write, name))
        except (OSError, RuntimeError) as error:
            print(f"{name}: {str(error).strip().splitlines()[0]}")
            sys.exit(1)


if __name__ == "__main__":
    main()
