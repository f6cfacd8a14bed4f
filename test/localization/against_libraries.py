"""Run by test_models.py."""

import cv2
import numpy as np
import open_clip
import skimage.data
import torch
from tokenizers import Tokenizer
from transformers import OwlViTProcessor, SiglipModel

from cow_nav.localization.clip_grad import ClipModel
from cow_nav.localization.models import networks
from cow_nav.localization.models.catalog import SIGLIP_SIDE, WEIGHTS
from cow_nav.localization.models.runtime import exported, load_network, torch_network
from cow_nav.localization.models.text import TextEncoder
from cow_nav.localization.owl import OwlModel
from cow_nav.localization.patches import cut_patches

# Not among the photographs that the quantization is calibrated on.
PHOTO = cv2.resize(skimage.data.stereo_motorcycle()[0], (768, 768))
NOUNS = ["motorcycle", "cardboard box", "wheel"]


def owl_matches_transformers():
    texts = [f"a photo of a {noun}." for noun in NOUNS]
    inputs = OwlViTProcessor.from_pretrained(WEIGHTS["owl"])(
        text=[texts], images=PHOTO, return_tensors="pt"
    )
    with torch.no_grad():
        stock = networks.pretrained_owl().eval()(**inputs)
    expected, model = stock.logits[0].numpy(), OwlModel()
    weights, bias, boxes = torch_network("owl-image", "cpu", "float32")(*cut_patches(PHOTO))
    assert np.abs(weights @ model.text(NOUNS).T + bias - expected).max() < 0.02
    assert np.abs(boxes - stock.pred_boxes[0].numpy()).max() < 1e-3
    _, weights, bias = model.features(PHOTO)
    errors = (weights @ model.text(NOUNS).T + bias - expected)[expected > -3]
    assert len(errors) > 5
    assert np.sqrt(np.mean(errors**2)) < 0.5


def clip_relevancy_matches_autograd():
    clip, image = networks.pretrained_clip().eval(), cv2.resize(PHOTO, (224, 224))
    query = clip.encode_text(open_clip.tokenize(["a motorcycle"]), normalize=True).detach()
    assert np.allclose(TextEncoder("clip", ["a {}"])(["motorcycle"]), query, atol=1e-4)

    attentions = []
    last = clip.visual.transformer.resblocks[-1].attn
    last.use_sdpa = False
    hook = last.attn_drop.register_forward_hook(lambda _, __, output: attentions.append(output))
    embedding = clip.encode_image(networks.Pixels()(torch.tensor(image[None])), normalize=True)
    hook.remove()
    (gradient,) = torch.autograd.grad(100 * (embedding * query).sum(), attentions)
    expected = (attentions[0] * gradient).clamp(min=0).mean(1)[0, 0, 1:].detach().numpy()

    _, written_out = torch_network("clip-image", "cpu", "float32")(image[None], query.numpy())
    assert np.allclose(written_out.ravel(), expected, atol=1e-4)
    quantized = ClipModel().relevancy([image], query.numpy())
    assert np.corrcoef(quantized.ravel(), expected)[0, 1] > 0.85


@torch.no_grad()
def siglip_is_near_transformers():
    stock = SiglipModel.from_pretrained(WEIGHTS["siglip"])
    rows = Tokenizer.from_file(str(exported("siglip-tokenizer.json"))).encode_batch(NOUNS)
    tokens = torch.tensor([row.ids for row in rows])
    full, small = (
        cv2.resize(PHOTO, (side, side), interpolation=cv2.INTER_AREA) for side in (224, SIGLIP_SIDE)
    )
    expected = stock(tokens, torch.tensor(full / np.float32(127.5) - 1).permute(2, 0, 1)[None])
    texts = TextEncoder("siglip", ["{}"])(NOUNS)
    assert (texts * expected.text_embeds.numpy()).sum(1).min() > 0.97
    image = load_network("siglip-image")(small[None])[0][0]
    assert image @ expected.image_embeds[0].numpy() > 0.8
    assert (texts @ image).argmax() == 0


owl_matches_transformers()
siglip_is_near_transformers()
clip_relevancy_matches_autograd()
