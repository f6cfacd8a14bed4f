"""The localizers beside the stock pipelines, all on one thread."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import cv2
import numpy as np
from scipy.special import expit

from benchmarks import samples
from benchmarks.measuring import average_precision, cpu_ms, row
from cow_nav.localization import owl
from cow_nav.localization.localizer import Proposal, make_localizer, place_in, whole
from cow_nav.localization.models.catalog import WEIGHTS
from cow_nav.localization.verifier import SiglipVerifier


def run():
    # Rendered elsewhere, since Mesa and torch's Triton crash in one process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        sets = {
            "rendered, 640x480": pool.submit(samples.rendered, 640, 480, 10).result(),
            "rendered, 1280x720": pool.submit(
                samples.rendered, 1280, 720, 4, samples.HOMES[:1]
            ).result(),
            "real, 540x360": samples.real(every=2),
        }
    stock, model = StockOwl(), owl.OwlModel(1)
    for name, frames in (
        (name, [frame for frame, _ in chosen]) for name, chosen in sets.items() if chosen
    ):
        baseline = cpu_ms(lambda frame: stock(frame, ["mug"]), frames[:4])
        row(f"Baseline frame, {name}", f"{baseline:.0f} ms")
        for kind in ("owl", "clip-grad"):
            localizer = make_localizer(kind, 1)
            ours = cpu_ms(
                lambda f, localizer=localizer: localizer.examine(f, whole(f))(["mug"]), frames[:10]
            )
            row(f"`{kind}` frame, {name}", f"{ours:.0f} ms, {ours / baseline:.2f} of the baseline")
    verifier, crop = SiglipVerifier(1), [Proposal("mug", np.array([100, 100, 200, 200]), 0.1)]
    row(
        "Verifying one crop",
        f"{cpu_ms(lambda f: verifier.verify(f, crop, {'mug': set()}), frames[:10]):.0f} ms",
    )
    row(
        "CLIP relevancy by fp32 forward and backward pass",
        f"{cpu_ms(_plain_clip_grad(), frames[:4]):.0f} ms",
    )

    def product(budget, frame, nouns):
        interest = owl.interest(frame, whole(frame))
        boxes, weights, bias = model.features(frame.color, budget, interest)
        return boxes, weights @ model.text(nouns).T + bias

    for name in ("rendered, 640x480", "real, 540x360"):
        if chosen := sets[name]:
            budgets = (partial(product, n) for n in (owl.PATCH_BUDGET, owl.EVERY_PATCH))
            theirs, ours, unhurried = (_quality(detect, chosen) for detect in (stock, *budgets))
            things = sum(len(contents) for _, contents in chosen)
            row(
                f"AP, {name} ({len(chosen)} frames, {things} things)",
                f"{ours:.1%}, or {unhurried:.1%} with every patch; fp32 has {theirs:.1%}",
            )


class StockOwl:
    def __init__(self):
        import torch
        from transformers import OwlViTForObjectDetection, OwlViTProcessor

        torch.set_num_threads(1)
        self._processor = OwlViTProcessor.from_pretrained(WEIGHTS["owl"])
        self._model = torch.inference_mode()(
            OwlViTForObjectDetection.from_pretrained(WEIGHTS["owl"]).forward
        )

    def __call__(self, frame, nouns):
        texts = [[f"a photo of a {noun}." for noun in nouns]]
        output = self._model(**self._processor(text=texts, images=frame.color, return_tensors="pt"))
        centres, sizes = np.split(output.pred_boxes[0].numpy(), 2, axis=1)
        return np.hstack([centres - sizes / 2, centres + sizes / 2]), output.logits[0].numpy()


def _plain_clip_grad():
    import torch

    from cow_nav.localization.models.networks import Pixels, pretrained_clip

    clip, pixels = pretrained_clip().eval(), Pixels()

    def relevancy(frame):
        image = pixels(torch.tensor(cv2.resize(frame.color, (224, 224))[None]))
        clip.encode_image(image, normalize=True).sum().backward()

    return relevancy


def _quality(detect, chosen):
    nouns = sorted({noun for _, contents in chosen for noun, _ in contents})
    detections = []
    for frame, contents in chosen:
        boxes, logits = detect(frame, nouns)
        boxes = place_in(whole(frame), boxes)
        for noun, scores in zip(nouns, expit(logits).T, strict=True):
            unfound = [is_it for name, is_it in contents if name == noun]
            for index in owl.peaks(boxes, scores):
                hit = next((is_it for is_it in unfound if is_it(boxes[index])), None)
                unfound = [is_it for is_it in unfound if is_it is not hit]
                detections.append((scores[index], hit is not None))
    return average_precision(detections, sum(len(contents) for _, contents in chosen))
