"""Turn the large matrix products of an ONNX vision transformer into int8 ones.

A few channels of these models run a hundred times hotter than the rest, and plain dynamic
quantization spends its whole range on them. So each input is first centred and evened out channel
by channel, with the inverse folded into the weights (the idea of SmoothQuant, Xiao et al. 2023).
"""

from collections import defaultdict

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from cow_nav.geometry import Array

# Seven bits, because the int8 multiply-add of AVX2 saturates with eight.
WEIGHT_LEVELS = 63
SMALLEST_QUANTIZED = 512 * 512


def quantize(model: onnx.ModelProto, calibration: dict[str, Array]) -> None:
    """Rewrite `model` in place, given one batch of typical inputs."""
    graph = model.graph
    weights = {
        tensor.name: numpy_helper.to_array(tensor)
        for tensor in graph.initializer
        if len(tensor.dims) == 2 and np.prod(tensor.dims) >= SMALLEST_QUANTIZED
    }
    readers = defaultdict(list)
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights:
            readers[node.input[0]].append(node)
    samples = _activations(model, list(readers), calibration)

    rewritten = _Rewriter(graph)
    for node in graph.node:
        group = readers.get(node.input[0], []) if node.input else []
        if node not in group:
            rewritten.nodes.append(node)
        elif node == group[0]:
            products = {reader.output[0]: weights[reader.input[1]] for reader in group}
            rewritten.add_products(node.input[0], samples[node.input[0]], products)
    rewritten.finish()
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _activations(
    model: onnx.ModelProto, names: list[str], inputs: dict[str, Array]
) -> dict[str, Array]:
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    values = onnxruntime.InferenceSession(model.SerializeToString()).run(names, inputs)
    del model.graph.output[-len(names) :]
    return {name: v.reshape(-1, v.shape[-1]) for name, v in zip(names, values, strict=True)}


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph
        self.nodes: list[onnx.NodeProto] = []

    def add_products(self, source: str, sample: Array, products: dict[str, Array]) -> None:
        """Add `source @ matrix` for each named output; they share one evened-out input."""
        matrices = np.hstack(list(products.values()))
        # The wide side of an MLP is sparse, and hot in a few tokens more than in a few channels.
        wide = matrices.shape[0] > matrices.shape[1]
        centre = np.zeros_like(sample[0]) if wide else sample.mean(0)
        heat = np.abs(sample - centre).max(0)
        spread = np.sqrt(heat.clip(np.median(heat) / 2) / np.abs(matrices).max(1).clip(1e-5))
        even = self._add("Mul", source if wide else self._add("Sub", source, centre), 1 / spread)
        if wide:
            peak = self._add("ReduceMax", self._add("Abs", even), axes=[-1])
            even = self._add("Div", even, peak)
        for output, matrix in products.items():
            evened = matrix * spread[:, None]
            step = np.abs(evened).max(0).clip(1e-12) / WEIGHT_LEVELS
            levels = np.rint(evened / step).astype(np.int8)
            product = self._add("DynamicQuantizeMatMul", even, levels, step, domain="com.microsoft")
            self._add(*(("Mul", product, peak) if wide else ("Add", product, centre @ matrix)))
            self.nodes[-1].output[0] = output

    def finish(self) -> None:
        used = {name for node in self.nodes for name in node.input}
        for unused in [tensor for tensor in self.graph.initializer if tensor.name not in used]:
            self.graph.initializer.remove(unused)
        self.graph.ClearField("node")
        self.graph.node.extend(self.nodes)

    def _add(self, operator: str, *inputs: str | Array, **attributes: object) -> str:
        output = f"int8/{len(self.nodes)}"
        names = []
        for index, value in enumerate(inputs):
            names.append(value if isinstance(value, str) else f"{output}/{index}")
            if not isinstance(value, str):
                self.graph.initializer.append(numpy_helper.from_array(value, names[-1]))
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output
