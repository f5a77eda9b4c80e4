"""Turning an ONNX transformer's linear layers to int8.

The usual, dynamic way scales each batch by its own range, so that a text's vector depends on the
others. Here the ranges are fixed beforehand, by a run on seeded random tokens.
"""

from pathlib import Path
from typing import Any

import numpy as np

from sts_spark.kernels.arrays import Array
from sts_spark.model.neural.onnx_runner import inputs_for

_LARGEST_WEIGHT = 63
"""Without VNNI instructions, larger ones overflow in the sums."""
_DOMAIN = "com.microsoft"
_TRIAL_TEXTS, _TRIAL_WORDS = 32, 24


def quantised(model: Any, tokeniser: Path) -> bytes:
    """A layer is a product with a matrix of weights, and then the addition of a bias."""
    from onnx import helper, numpy_helper

    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    sums = {n.input[1]: n for n in graph.node if n.op_type == "Add" and n.input[0] in weights}
    layers = {n.output[0]: n for n in graph.node if n.op_type == "MatMul" and n.output[0] in sums}
    ranges = _ranges(model, tokeniser, sorted({layer.input[0] for layer in layers.values()}))

    def constant(name: str, values: Array) -> str:
        graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    def rounding(source: str) -> Any:
        low, high = ranges.pop(source)
        step = np.float32((high - low) / 255)
        zero = constant(f"{source}.zero", np.array(round(-low / step), np.uint8))
        inputs = [source, constant(f"{source}.step", np.array(step)), zero]
        return helper.make_node("QuantizeLinear", inputs, [f"{source}.int8"])

    def product(source: str, name: str, addition: Any) -> Any:
        matrix = numpy_helper.to_array(weights[name])
        graph.initializer.remove(weights[name])
        steps = abs(matrix).max(axis=0) / _LARGEST_WEIGHT
        inputs = [
            *(f"{source}.int8", constant(f"{name}.int8", np.rint(matrix / steps).astype(np.int8))),
            *(f"{source}.step", constant(f"{name}.step", steps)),
            *(f"{source}.zero", "", addition.input[0]),
        ]
        return helper.make_node("MatMulIntegerToFloat", inputs, addition.output, domain=_DOMAIN)

    nodes = []
    for node in graph.node:
        if node.output[0] in layers:
            source, name = node.input
            nodes += [rounding(source)] if source in ranges else []
            nodes.append(product(source, name, sums[node.output[0]]))
        elif layers.keys().isdisjoint(node.input):
            nodes.append(node)
    graph.ClearField("node")
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))
    return model.SerializeToString()


def _ranges(model: Any, path: Path, names: list[str]) -> dict[str, tuple[float, float]]:
    import onnxruntime
    from tokenizers import Tokenizer

    tokeniser = Tokenizer.from_file(str(path))
    tokeniser.no_padding()
    for name in names:
        model.graph.output.add(name=name)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    del model.graph.output[-len(names) :]
    first, last = tokeniser.encode("").ids
    ids = np.random.default_rng(0).integers(
        tokeniser.get_vocab_size(), size=(_TRIAL_TEXTS, _TRIAL_WORDS)
    )
    ids[:, 0], ids[:, -1] = first, last
    seen = session.run(names, inputs_for(session, ids))
    return {
        name: (round(float(values.min()), 1), round(float(values.max()), 1))
        for name, values in zip(names, seen, strict=True)
    }
