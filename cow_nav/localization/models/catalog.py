"""Which weights are used, and where their exports are kept."""

# Each model has two networks, NAME-image and NAME-text, and a NAME-tokenizer.
WEIGHTS = {
    "owl": "google/owlvit-base-patch32",
    "siglip": "google/siglip-base-patch16-224",
    "clip": "timm/vit_base_patch32_clip_224.openai",
}

# Raise this whenever a network or its quantization changes.
EXPORT_FOLDER = "models-1"

# SigLIP was trained at 224 pixels. At 160 it takes half the time, and below that it soon fails.
SIGLIP_SIDE, SIGLIP_TOKENS = 160, 64


def model_of(part: str) -> str:
    return part.partition("-")[0]


def exports_of(model: str) -> list[str]:
    return [f"{model}-tokenizer.json", f"{model}-image.onnx", f"{model}-text.onnx"]
