"""Making a model's flatbuffer quicker to run: without an unused output, and with 8-bit weights where that pays."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

LEAST_CHANNELS = 32
"""In a narrower layer, quantising the activations takes longer than it saves."""
LEAST_SIDE = 7
"""Smaller layers cost little, and those are the ones that place the landmarks."""
_OPERATORS = schema.BuiltinOperator


def quickened(content: bytes, without_output: int | None = None) -> bytes:
    """Activations stay floating point. LiteRT scales each pixel's to 8 bits as it goes, so nothing is calibrated."""
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    if without_output is not None:
        model.subgraphs[0].outputs = np.delete(model.subgraphs[0].outputs, without_output)
        _keep_needed(model.subgraphs[0])
    _quantise(model)
    _drop_unused_weights(model)
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def _keep_needed(graph: schema.SubGraphT) -> set[int]:
    """Drop the operators that no output needs. Returns the tensors that are still used."""
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    return needed


def _quantise(model: schema.ModelT) -> None:
    """Each wide 1x1 convolution becomes a fully connected layer, with a scale for each output channel."""
    graph = model.subgraphs[0]
    codes = [max(code.builtinCode, code.deprecatedBuiltinCode) for code in model.operatorCodes]
    # MediaPipe stores half floats, which an operator widens.
    halves = {
        one.outputs[0]: one.inputs[0] for one in graph.operators if codes[one.opcodeIndex] == _OPERATORS.DEQUANTIZE
    }

    def values(tensor: int) -> NDArray[np.float32]:
        half = graph.tensors[halves[tensor]]
        return np.asarray(model.buffers[half.buffer].data.view(np.float16).reshape(half.shape), np.float32)

    def constant(
        array: NDArray[np.generic], type_: int, quantisation: schema.QuantizationParametersT | None = None
    ) -> int:
        model.buffers.append(schema.BufferT(data=array.ravel().view(np.uint8)))
        graph.tensors.append(schema.TensorT(array.shape, type_, len(model.buffers) - 1, quantization=quantisation))
        return len(graph.tensors) - 1

    connected = _OPERATORS.FULLY_CONNECTED
    model.operatorCodes.append(schema.OperatorCodeT(connected, version=12, builtinCode=connected))
    for layer in graph.operators:
        if codes[layer.opcodeIndex] != _OPERATORS.CONV_2D:
            continue
        (source, weights, bias), options = layer.inputs, layer.builtinOptions
        outputs, height, width, inputs = graph.tensors[weights].shape
        is_large = min(outputs, inputs) >= LEAST_CHANNELS and graph.tensors[source].shape[1] >= LEAST_SIDE
        if not is_large or height * width * options.strideH * options.strideW > 1:
            continue
        matrix = values(weights)[:, 0, 0]
        scales = np.abs(matrix).max(axis=1).clip(min=1e-9) / 127
        quantisation = schema.QuantizationParametersT(scale=scales, zeroPoint=np.zeros(outputs, np.int64))
        weights = constant(np.rint(matrix / scales[:, None]).astype(np.int8), schema.TensorType.INT8, quantisation)
        layer.inputs = [source, weights, constant(values(bias), schema.TensorType.FLOAT32)]
        layer.opcodeIndex, layer.builtinOptionsType = len(codes), schema.BuiltinOptions.FullyConnectedOptions
        layer.builtinOptions = schema.FullyConnectedOptionsT(
            options.fusedActivationFunction, keepNumDims=True, asymmetricQuantizeInputs=True
        )


def _drop_unused_weights(model: schema.ModelT) -> None:
    graph = model.subgraphs[0]
    needed = _keep_needed(graph)
    for number, tensor in enumerate(graph.tensors):
        if number not in needed and tensor.buffer:
            model.buffers[tensor.buffer].data, tensor.buffer = None, 0
