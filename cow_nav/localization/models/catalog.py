"""Which weights are used, and where their exports are kept."""

OWL_WEIGHTS = "google/owlvit-base-patch32"
CLIP_WEIGHTS = ("ViT-B-32-quickgelu", "openai")

# Raise this whenever a network or its quantization changes.
EXPORT_FOLDER = "models-1"

TOKENIZER = "tokenizer.json"
EXPORTS = (TOKENIZER, "owl-image.onnx", "owl-text.onnx", "clip-image.onnx", "clip-text.onnx")
