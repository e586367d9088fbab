"""Writing an ONNX graph with 8-bit weights, one tensor at a time, so that the whole model is never in memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper, save_model

_BLOCK = 128
"""Weights that share a scale. The runtime quantises what they multiply in the same blocks."""
_PAGE = 4096


class Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, path: Path) -> None:
        self._path, self._weights = path, path.with_suffix(".weights")
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._weights.touch()

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self._nodes.append(helper.make_node(kind, names, [result := f"v{len(self._nodes)}"], **attributes))
        return result

    def linear(self, x: str, weight: NDArray[np.float32], bias: NDArray[np.float32] | None = None) -> str:
        """`x @ weight.T + bias`"""
        rows, columns = len(weight), weight[0].size
        blocks = np.pad(weight.reshape(rows, columns), ((0, 0), (0, -columns % _BLOCK))).reshape(rows, -1, _BLOCK)
        scales = np.abs(blocks).max(axis=2).clip(1e-12) / np.float32(127)
        blocks /= scales[..., None]
        blocks += 128.5
        sizes = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        y = self.op("MatMulNBits", x, blocks.astype(np.uint8), scales, domain="com.microsoft", **sizes)
        return y if bias is None else self.op("Add", y, bias)

    def silu(self, x: str) -> str:
        return self.op("Mul", x, self.op("Sigmoid", x))

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape))

    def split(self, x: str, width: int, parts: int) -> list[str]:
        """Along the last axis."""
        return [self.op("Slice", x, *np.array([[at * width], [(at + 1) * width], [-1]])) for at in range(parts)]

    def save(self, floats: Sequence[str], integers: Sequence[str], outputs: Mapping[str, str]) -> None:
        """`floats` and `integers` name the inputs."""

        def described(names: Any, kind: int) -> list[Any]:
            return [helper.make_tensor_value_info(name, kind, None) for name in names]

        self._nodes += [helper.make_node("Identity", [result], [name]) for name, result in outputs.items()]
        inputs = described(floats, TensorProto.FLOAT) + described(integers, TensorProto.INT64)
        results = described(outputs, TensorProto.FLOAT)
        graph = helper.make_graph(self._nodes, self._path.stem, inputs, results, self._constants)
        operators = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        save_model(helper.make_model(graph, opset_imports=operators, ir_version=9), self._path)

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"c{len(self._constants)}"
        if value.nbytes < _PAGE:
            self._constants.append(numpy_helper.from_array(value, name))
            return name
        with self._weights.open("ab") as stream:
            stream.write(bytes(-stream.tell() % _PAGE))
            place = {"location": self._weights.name, "offset": stream.tell(), "length": stream.write(value.tobytes())}
        kind = helper.np_dtype_to_tensor_dtype(value.dtype)
        tensor = TensorProto(name=name, dims=value.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return name
