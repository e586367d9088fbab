"""ONNX Runtime, on one thread, and reporting to nobody."""

import os
from pathlib import Path
from typing import Any


def session(model: Path) -> Any:
    # It sends usage data to Microsoft unless this is set before it is first imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # No two utterances are equally long, so a plan of memory for one is no use for the next, and an arena only grows.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
