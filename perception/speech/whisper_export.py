"""A Whisper's published weights as a CTranslate2 model of 8-bit weights, with no need of torch."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from perception.speech.sound import Floats


def export(files: Mapping[str, Path], into: Path) -> None:
    from ctranslate2.specs import WhisperSpec

    config, weights = json.loads(files["config.json"].read_bytes()), load_file(files["model.safetensors"])
    sizes = (config[f"{side}_{size}"] for side in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    spec = WhisperSpec(*sizes)
    _fill(spec, {name.removeprefix("model."): np.asarray(one, np.float32) for name, one in weights.items()})
    tokenizer = Tokenizer.from_file(str(files["tokenizer.json"]))
    # One token is empty, and has to stay so: by that CTranslate2 knows a multilingual model.
    tokens = map(tokenizer.id_to_token, range(config["vocab_size"]))
    spec.register_vocabulary([f"<|{at}|>" if token is None else token for at, token in enumerate(tokens)])
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.config.alignment_heads = [(config["decoder_layers"] - 1, 0)]
    codes = (token for token in tokenizer.get_vocab() if re.fullmatch(r"<\|[a-z]{2,3}\|>", token))
    spec.config.lang_ids = sorted(map(tokenizer.token_to_id, codes))
    spec.validate()
    spec.optimize("int8")
    spec.save(str(into))
    shutil.copyfile(files["tokenizer.json"], into / "tokenizer.json")


def _fill(spec: Any, weights: Mapping[str, Floats]) -> None:
    def linear(part: Any, *names: str) -> None:
        """Several layers that take the same input are stacked."""
        part.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        part.bias = np.concatenate([weights.get(f"{name}.bias", np.zeros(width, np.float32)) for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(part: Any, name: str, *groups: str) -> None:
        norm(part.layer_norm, f"{name}_layer_norm")
        for layer, group in zip(part.linear, (*groups, "out"), strict=True):
            linear(layer, *(f"{name}.{one}_proj" for one in group.split()))

    width = len(weights["encoder.layer_norm.weight"])
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for at, layer in enumerate(stack.layer):
            name = f"{side}.layers.{at}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
