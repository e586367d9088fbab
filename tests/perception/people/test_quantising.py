import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from perception.people.quantising import quickened

SIDE, CHANNELS = 8, 64


@pytest.fixture(scope="module")
def model():
    """Two 1x1 convolutions of one input, with half-float weights as in MediaPipe's files."""
    rng, kinds, operators = np.random.default_rng(0), schema.TensorType, schema.BuiltinOperator
    picture, buffers, layers, outputs = (1, SIDE, SIDE, CHANNELS), [schema.BufferT()], [], []
    tensors = [schema.TensorT(picture, kinds.FLOAT32)]
    options = schema.Conv2DOptionsT(strideW=1, strideH=1, fusedActivationFunction=schema.ActivationFunctionType.RELU6)
    for _ in range(2):
        inputs = [0]
        for shape in (CHANNELS, 1, 1, CHANNELS), (CHANNELS,):
            buffers.append(schema.BufferT(data=rng.normal(0, 0.3, shape).astype(np.float16).ravel().view(np.uint8)))
            tensors += [schema.TensorT(shape, kinds.FLOAT16, len(buffers) - 1), schema.TensorT(shape, kinds.FLOAT32)]
            layers.append(schema.OperatorT(0, [len(tensors) - 2], [len(tensors) - 1]))
            inputs.append(len(tensors) - 1)
        outputs.append(len(tensors))
        tensors.append(schema.TensorT(picture, kinds.FLOAT32))
        layers.append(schema.OperatorT(1, inputs, outputs[-1:], schema.BuiltinOptions.Conv2DOptions, options))
    codes = [schema.OperatorCodeT(code, builtinCode=code) for code in (operators.DEQUANTIZE, operators.CONV_2D)]
    builder = flatbuffers.Builder()
    whole = schema.ModelT(3, codes, [schema.SubGraphT(tensors, [0], outputs, layers)], buffers=buffers)
    builder.Finish(whole.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def outputs_of(content):
    interpreter = Interpreter(model_content=content)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, np.random.default_rng(1).random((1, SIDE, SIDE, CHANNELS), np.float32))
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]


def test_the_output_that_is_kept_stays_within_a_hundredth_of_its_range_in_under_half_the_bytes(model):
    quick = quickened(model, without_output=0)
    (found,), (_, wanted) = outputs_of(quick), outputs_of(model)
    assert 0 < np.abs(found - wanted).max() < 0.06
    assert len(quick) < len(model) / 2
