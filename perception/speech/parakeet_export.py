"""Parakeet TDT's published weights as three ONNX graphs: a FastConformer encoder, a predictor and their joint."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tqdm import tqdm

from perception.speech.onnx_graph import Graph
from perception.speech.sound import Floats


def export(files: Mapping[str, Path], into: Path) -> None:
    config, weights = json.loads(files["config.json"].read_bytes()), files["model.safetensors"]
    _Encoder(into / "encoder.onnx", weights, config["encoder_config"]).write()
    _Decoder(into / "predictor.onnx", weights, config).write_predictor()
    _Decoder(into / "joint.onnx", weights, config).write_joint()
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(files[name], into / name)


class _Part(Graph):
    def __init__(self, path: Path, weights: Path, config: Mapping[str, Any]) -> None:
        super().__init__(path)
        self._published, self.config = weights, config
        with safe_open(weights, "np") as file:
            self._names = set(file.keys())

    def weight(self, name: str) -> Floats:
        # Opened each time, or every page that had been read would stay in memory.
        with safe_open(self._published, "np") as file:
            return np.asarray(file.get_tensor(name), np.float32)

    def bias(self, layer: str) -> Floats | None:
        return self.weight(f"{layer}.bias") if f"{layer}.bias" in self._names else None

    def dense(self, x: str, layer: str) -> str:
        return self.linear(x, self.weight(f"{layer}.weight"), self.bias(layer))


class _Encoder(_Part):
    """Rekesh et al. 2023. It takes log mel features by frame, and gives a vector for every eighth frame."""

    def write(self) -> None:
        x = self._subsampled("features")
        if self.config["scale_input"]:
            x = self.op("Mul", x, np.array(self.config["hidden_size"] ** 0.5, np.float32))
        for layer in tqdm(
            range(self.config["num_hidden_layers"]), "Preparing the recogniser", leave=False, disable=None, delay=2
        ):
            x = self._block(x, f"encoder.layers.{layer}")
        self.save(["features", "positions"], ["distances"], {"frames": self.dense(x, "encoder_projector")})

    def _subsampled(self, x: str) -> str:
        def convolved(x: str, layer: int, **attributes: Any) -> str:
            name = f"encoder.subsampling.layers.{layer}"
            return self.op("Conv", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), **attributes)

        halving = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
        x = self.op("Relu", convolved(self.reshape(x, 1, 1, -1, self.config["num_mel_bins"]), 0, **halving))
        for layer in (2, 5):
            x = convolved(x, layer, group=self.config["subsampling_conv_channels"], **halving)
            x = self.op("Relu", convolved(x, layer + 1))
        x = self.op("Flatten", self.op("Transpose", x, perm=[0, 2, 1, 3]), axis=2)
        return self.dense(x, "encoder.subsampling.linear")

    def _block(self, x: str, name: str) -> str:
        def normalised(x: str, part: str) -> str:
            scale, shift = (self.weight(f"{name}.norm_{part}.{kind}") for kind in ("weight", "bias"))
            return self.op("LayerNormalization", x, scale, shift)

        def fed_forward(x: str, part: str) -> str:
            wide = self.silu(self.dense(normalised(x, part), f"{name}.{part}.linear1"))
            half = self.op("Mul", self.dense(wide, f"{name}.{part}.linear2"), np.array(0.5, np.float32))
            return self.op("Add", x, half)

        x = fed_forward(x, "feed_forward1")
        x = self.op("Add", x, self._attention(normalised(x, "self_att"), f"{name}.self_attn"))
        x = self.op("Add", x, self._convolution(normalised(x, "conv"), f"{name}.conv"))
        return normalised(fed_forward(x, "feed_forward2"), "out")

    def _attention(self, x: str, name: str) -> str:
        """With relative positions (Dai et al. 2019). `distances` picks each pair of frames' row of `positions`."""
        heads, width = self.config["num_attention_heads"], self.config["hidden_size"]

        def by_head(x: str, part: str, *order: int) -> str:
            split = self.reshape(self.dense(x, f"{name}.{part}_proj"), -1, heads, width // heads)
            return self.op("Transpose", split, perm=order)

        queries = by_head(x, "q", 1, 0, 2)
        content, place = (self.op("Add", queries, self.weight(f"{name}.bias_{one}")[:, None]) for one in "uv")
        by_content = self.op("MatMul", content, by_head(x, "k", 1, 2, 0))
        by_place = self.op("MatMul", place, by_head("positions", "relative_k", 1, 2, 0))
        scores = self.op("Add", by_content, self.op("GatherElements", by_place, "distances", axis=2))
        shares = self.op("Softmax", self.op("Mul", scores, np.array((width // heads) ** -0.5, np.float32)))
        mixed = self.op("Transpose", self.op("MatMul", shares, by_head(x, "v", 1, 0, 2)), perm=[1, 0, 2])
        return self.dense(self.reshape(mixed, -1, width), f"{name}.o_proj")

    def _convolution(self, x: str, name: str) -> str:
        width, reach = self.config["hidden_size"], self.config["conv_kernel_size"] // 2
        values, gates = self.split(self.dense(x, f"{name}.pointwise_conv1"), width, 2)
        x = self.reshape(self.op("Transpose", self.op("Mul", values, self.op("Sigmoid", gates))), 1, width, -1)
        # The batch normalisation is folded into the kernel.
        scale = self.weight(f"{name}.norm.weight") / np.sqrt(self.weight(f"{name}.norm.running_var") + 1e-5)
        bias, mean = self.bias(f"{name}.depthwise_conv"), self.weight(f"{name}.norm.running_mean")
        shift = self.weight(f"{name}.norm.bias") + scale * (-mean if bias is None else bias - mean)
        kernel = self.weight(f"{name}.depthwise_conv.weight") * scale[:, None, None]
        x = self.silu(self.op("Conv", x, kernel, shift, group=width, pads=[reach, reach]))
        return self.dense(self.op("Transpose", self.reshape(x, width, -1)), f"{name}.pointwise_conv2")


class _Decoder(_Part):
    def write_predictor(self) -> None:
        """One step of an LSTM. Its memory has two rows for each layer: the output and the cell."""
        x, memory = self.op("Gather", self.weight("decoder.embedding.weight"), "token"), []
        for layer in range(self.config["num_decoder_layers"]):
            output, cell = (self.op("Gather", "memory", np.array([2 * layer + row])) for row in (0, 1))
            sums = [
                self.linear(one, *(self.weight(f"decoder.lstm.{kind}_{part}_l{layer}") for kind in ("weight", "bias")))
                for one, part in ((x, "ih"), (output, "hh"))
            ]
            admit, keep, new, show = self.split(self.op("Add", *sums), self.config["decoder_hidden_size"], 4)
            kept = self.op("Mul", self.op("Sigmoid", keep), cell)
            cell = self.op("Add", kept, self.op("Mul", self.op("Sigmoid", admit), self.op("Tanh", new)))
            x = self.op("Mul", self.op("Sigmoid", show), self.op("Tanh", cell))
            memory += [x, cell]
        prediction = self.dense(x, "decoder.decoder_projector")
        self.save(["memory"], ["token"], {"prediction": prediction, "after": self.op("Concat", *memory, axis=0)})

    def write_joint(self) -> None:
        """For each frame, the probabilities of the next token, and of how many frames it lasts."""
        logits = self.dense(self.op("Relu", self.op("Add", "frames", "prediction")), "joint.head")
        tokens, durations = (self.op("Softmax", part) for part in self.split(logits, self.config["vocab_size"], 2))
        self.save(["frames", "prediction"], [], {"tokens": tokens, "durations": durations})
