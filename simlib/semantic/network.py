"""Builds an ONNX Runtime graph that multiplies in 8 bits from a BERT encoder's weights.

Models are published as safetensors far more often than as ONNX, and this spares their users PyTorch.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from simlib.jit import Array

MAX_WEIGHT = 63  # Without VNNI, x86 adds two products in 16 bits, which a full byte would overflow.
_FUSED = "com.microsoft"
_OPSETS, _IR_VERSION = {"": 17, _FUSED: 1}, 8

Weights = Callable[[str], Array]


def create_session(weights: Weights, layers: int, heads: int, epsilon: float) -> Any:
    """Return a session that takes `words`, one sentence's looked-up vectors, and gives each its vector in context."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Else importing it makes a device id and starts an uploader.
    import onnxruntime

    graph = _Graph(weights, heads, epsilon)
    state = graph.node("LayerNormalization", "words", *graph.norm("embeddings"), domain="", epsilon=epsilon)
    for number in range(layers):
        state = graph.layer(state, f"encoder.layer.{number}")
    inputs = [helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "places", "width"])]
    outputs = [helper.make_tensor_value_info(state, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
        ir_version=_IR_VERSION,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Sentences side by side use the cores better, and no thread spins.
    onnxruntime.disable_telemetry_events()  # Windows has events of its own.
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


@dataclass
class _Graph:
    weights: Weights
    heads: int
    epsilon: float
    nodes: list[NodeProto] = field(default_factory=list)
    constants: list[TensorProto] = field(default_factory=list)

    def layer(self, state: str, name: str) -> str:
        parts = [self.dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self.node("MultiHeadAttention", *parts, num_heads=self.heads)
        state = self.added(state, attended, f"{name}.attention.output")
        return self.added(state, self.node("Gelu", self.dense(state, f"{name}.intermediate.dense")), f"{name}.output")

    def added(self, state: str, change: str, name: str) -> str:
        projected = self.dense(change, f"{name}.dense")
        return self.node("SkipLayerNormalization", projected, state, *self.norm(name), epsilon=self.epsilon)

    def dense(self, state: str, name: str) -> str:
        matrix = self.weights(f"{name}.weight")
        scales = np.maximum(np.abs(matrix).max(axis=1), np.finfo(np.float32).eps) / MAX_WEIGHT
        rounded = np.rint(matrix / scales[:, None]).astype(np.int8).T
        bias = self.constant(self.weights(f"{name}.bias"))
        return self.node("DynamicQuantizeMatMul", state, self.constant(rounded), self.constant(scales), "", bias)

    def norm(self, name: str) -> list[str]:
        return [self.constant(self.weights(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")]

    def constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant {len(self.constants)}"))
        return self.constants[-1].name

    def node(self, operator: str, *inputs: str, domain: str = _FUSED, **attributes: Any) -> str:
        output = f"value {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output
