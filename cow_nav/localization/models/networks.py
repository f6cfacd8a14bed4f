"""The networks as torch modules: the one definition that CUDA runs and the CPU export traces."""

from collections.abc import Callable
from functools import cache
from typing import Any

import open_clip
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import OwlViTForObjectDetection, SiglipTextModel, SiglipVisionModel

from cow_nav.localization.models.catalog import SIGLIP_SIDE, SIGLIP_TOKENS, WEIGHTS

QUICK_GELU_SLOPE = 1.702


@cache
def pretrained_owl() -> Any:
    return OwlViTForObjectDetection.from_pretrained(WEIGHTS["owl"], attn_implementation="eager")


@cache
def pretrained_clip() -> Any:
    return open_clip.create_model("ViT-B-32-quickgelu", "openai")


class Pixels(nn.Module):
    """From uint8 RGB, channels last, to the range that OWL-ViT and CLIP were trained on."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(open_clip.OPENAI_DATASET_MEAN))
        self.register_buffer("deviation", 255 * torch.tensor(open_clip.OPENAI_DATASET_STD))

    def forward(self, pixels: Tensor) -> Tensor:
        return ((pixels.to(self.mean.dtype) - self.mean) / self.deviation).permute(0, 3, 1, 2)


class OwlImage(nn.Module):
    """OWL-ViT on any subset of an image's patches, each of which proposes one box.

    A box's logit for a query is `weights @ query + bias`, so no text is needed here.
    """

    def __init__(self) -> None:
        super().__init__()
        self.pixels, self.owl = Pixels(), pretrained_owl()
        self.example = (torch.zeros(9, 32, 32, 3, dtype=torch.uint8), torch.arange(9))

    def forward(self, patches: Tensor, places: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        vision, head = self.owl.owlvit.vision_model, self.owl.class_head
        embeddings = vision.embeddings
        positions = embeddings.position_embedding.weight
        kernel = embeddings.patch_embedding.weight.flatten(1)
        tokens = functional.linear(self.pixels(patches).flatten(1), kernel) + positions[places + 1]
        tokens = torch.cat([embeddings.class_embedding + positions[:1], tokens])
        tokens = vision.pre_layernorm(tokens)[None]
        for layer in vision.encoder.layers:
            tokens = layer(tokens, None)
        tokens = vision.post_layernorm(tokens[0])
        features = self.owl.layer_norm(tokens[1:] * tokens[:1])
        scale = functional.elu(head.logit_scale(features)) + 1
        weights = functional.normalize(head.dense0(features)) * scale
        boxes = torch.sigmoid(self.owl.box_head(features) + self.owl.box_bias[places])
        return weights, head.logit_shift(features) * scale, boxes


class TextTower(nn.Module):
    """Unit embeddings of token rows. Attention is causal, so padding at the end changes nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.example = (torch.arange(14).reshape(2, 7),)

    def forward(self, tokens: Tensor) -> tuple[Tensor]:
        order = torch.arange(tokens.shape[1], device=tokens.device)
        dtype = next(self.parameters()).dtype
        mask = (order[None] > order[:, None]).to(dtype) * torch.finfo(dtype).min
        rows = torch.arange(tokens.shape[0], device=tokens.device)
        # The end-of-text token has the highest id.
        return (functional.normalize(self.encode(tokens, order, mask)[rows, tokens.argmax(1)]),)

    def encode(self, tokens: Tensor, order: Tensor, mask: Tensor) -> Tensor:
        raise NotImplementedError


class OwlText(TextTower):
    def __init__(self) -> None:
        super().__init__()
        self.owl = pretrained_owl().owlvit

    def encode(self, tokens: Tensor, order: Tensor, mask: Tensor) -> Tensor:
        text = self.owl.text_model
        states = text.embeddings(tokens, order[None])
        for layer in text.encoder.layers:
            states = layer(states, mask)
        return self.owl.text_projection(text.final_layer_norm(states))


class ClipText(TextTower):
    def __init__(self) -> None:
        super().__init__()
        self.clip = pretrained_clip()

    def encode(self, tokens: Tensor, order: Tensor, mask: Tensor) -> Tensor:
        states = self.clip.token_embedding(tokens) + self.clip.positional_embedding[order]
        states = self.clip.transformer(states, attn_mask=mask)
        return self.clip.ln_final(states) @ self.clip.text_projection


class SiglipImage(nn.Module):
    """SigLIP's unit embedding of each image, on a grid of fewer patches than it was trained on."""

    def __init__(self) -> None:
        super().__init__()
        self.vision = SiglipVisionModel.from_pretrained(
            WEIGHTS["siglip"], attn_implementation="eager"
        )
        self.example = (torch.zeros(2, SIGLIP_SIDE, SIGLIP_SIDE, 3, dtype=torch.uint8),)

    def forward(self, images: Tensor) -> tuple[Tensor]:
        vision, embeddings = self.vision, self.vision.embeddings
        kernel, patch = embeddings.patch_embedding, embeddings.patch_size
        cells, trained = SIGLIP_SIDE // patch, embeddings.image_size // patch
        pixels = images.to(kernel.weight.dtype) / 127.5 - 1
        patches = pixels.reshape(-1, cells, patch, cells, patch, 3).permute(0, 1, 3, 5, 2, 4)
        patches = patches.reshape(-1, cells**2, 3 * patch**2)
        tokens = functional.linear(patches, kernel.weight.flatten(1), kernel.bias)
        nearest = [round(cell * (trained - 1) / (cells - 1)) for cell in range(cells)]
        places = [row * trained + column for row in nearest for column in nearest]
        tokens = tokens + embeddings.position_embedding.weight[places]
        for layer in vision.encoder.layers:
            tokens = layer(tokens, None)
        return (functional.normalize(vision.head(vision.post_layernorm(tokens))),)


class SiglipText(nn.Module):
    """Unit embeddings of token rows, which must be padded to the length that it was trained on."""

    def __init__(self) -> None:
        super().__init__()
        self.text = SiglipTextModel.from_pretrained(WEIGHTS["siglip"], attn_implementation="eager")
        self.example = (torch.ones(2, SIGLIP_TOKENS, dtype=torch.int64),)

    def forward(self, tokens: Tensor) -> tuple[Tensor]:
        states = self.text.embeddings(tokens)
        for layer in self.text.encoder.layers:
            states = layer(states, None)
        return (functional.normalize(self.text.head(self.text.final_layer_norm(states[:, -1]))),)


class ClipImage(nn.Module):
    """CLIP's unit embedding of each image, and its attention relevancy for each unit query.

    Relevancy is the last block's attention from the class token, times its gradient of
    100 x cosine, clamped at zero and averaged over heads. Only the class token leaves that block,
    so the gradient is written out for that one token, and costs next to nothing.
    """

    def __init__(self) -> None:
        super().__init__()
        self.pixels, self.visual = Pixels(), pretrained_clip().visual
        self.example = (torch.zeros(2, 224, 224, 3, dtype=torch.uint8), torch.ones(3, 512))

    def forward(self, images: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
        visual = self.visual
        *blocks, last = visual.transformer.resblocks
        tokens = self._embed(images)
        for block in blocks:
            tokens = block(tokens)
        attention, values = self._class_attention(last, tokens)
        attended = tokens[:, :1] + last.attn.out_proj((attention @ values).flatten(1)[:, None])
        hidden = last.mlp.c_fc(last.ln_2(attended))
        gate = torch.sigmoid(QUICK_GELU_SLOPE * hidden)
        output = attended + last.mlp.c_proj(hidden * gate)
        raw = visual.ln_post(output) @ visual.proj
        length = raw.norm(dim=-1, keepdim=True)
        embedding = raw / length

        cosine = (embedding * queries).sum(-1, keepdim=True)
        d_raw = 100 * (queries - cosine * embedding) / length
        d_output = _through_norm(visual.ln_post, output, d_raw @ visual.proj.T)
        d_hidden = d_output @ last.mlp.c_proj.weight
        d_hidden = d_hidden * gate * (1 + QUICK_GELU_SLOPE * hidden * (1 - gate))
        d_attended = d_output + _through_norm(last.ln_2, attended, d_hidden @ last.mlp.c_fc.weight)
        d_heads = _split_heads(last, d_attended @ last.attn.out_proj.weight)
        relevancy = (attention * (d_heads @ values.transpose(2, 3))).clamp(min=0).mean(1)
        return embedding[:, 0], relevancy[..., 1:]

    def _embed(self, images: Tensor) -> Tensor:
        # A matrix product in place of the convolution, so that it is quantized with the rest.
        patches = self.pixels(images).reshape(-1, 3, 7, 32, 7, 32).permute(0, 2, 4, 1, 3, 5)
        kernel = self.visual.conv1.weight.flatten(1)
        tokens = functional.linear(patches.reshape(-1, 49, 3 * 32 * 32), kernel)
        first = self.visual.class_embedding.expand(tokens.shape[0], 1, -1)
        return self.visual.ln_pre(torch.cat([first, tokens], 1) + self.visual.positional_embedding)

    @staticmethod
    def _class_attention(block: Any, tokens: Tensor) -> tuple[Tensor, Tensor]:
        projected = functional.linear(
            block.ln_1(tokens), block.attn.in_proj_weight, block.attn.in_proj_bias
        )
        queries, keys, values = (_split_heads(block, part) for part in projected.chunk(3, -1))
        scores = queries[:, :, :1] @ keys.transpose(2, 3) / block.attn.head_dim**0.5
        return scores.softmax(-1), values


def _split_heads(block: Any, tokens: Tensor) -> Tensor:
    heads = (block.attn.num_heads, block.attn.head_dim)
    return tokens.reshape(tokens.shape[0], -1, *heads).transpose(1, 2)


def _through_norm(norm: Any, inputs: Tensor, gradient: Tensor) -> Tensor:
    """Carry a gradient backwards through a layer norm."""
    centred = inputs - inputs.mean(-1, keepdim=True)
    deviation = (centred.square().mean(-1, keepdim=True) + norm.eps).sqrt()
    unit, gradient = centred / deviation, gradient * norm.weight
    along = (gradient * unit).mean(-1, keepdim=True)
    return (gradient - gradient.mean(-1, keepdim=True) - unit * along) / deviation


NETWORKS: dict[str, Callable[[], nn.Module]] = {
    "owl-image": OwlImage,
    "owl-text": OwlText,
    "siglip-image": SiglipImage,
    "siglip-text": SiglipText,
    "clip-image": ClipImage,
    "clip-text": ClipText,
}
