"""What users are told: the one error that they are meant to read, and none of the native libraries' chatter."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

EXTRAS = {"ctranslate2": "whisper", "lightgbm": "train", "mediapipe": "holistic", "qi": "pepper", "torch": "train"}
"""By the module that each brings."""
NOT_IN_THE_DEMO = ("av", "onnx", "onnxruntime", "piper", "tokenizers")
"""Modules that `make demo` does not install."""


class InputError(Exception):
    """Bad input or set-up. The message names the file, the place and the cause, and says what to do."""


def not_installed(module: str) -> InputError:
    """For someone who asks for a feature whose library is not installed."""
    if module not in EXTRAS:
        return InputError(f"this needs {module}, which `make demo` leaves out. Add it with: make setup")
    pip = f"{shlex.quote(sys.executable)} -m pip install"
    advice = f"this needs {module}, which is not installed. Add it with: {pip} 'usher-robot[{EXTRAS[module]}]'"
    if EXTRAS[module] == "train" and sys.platform == "linux":
        advice += " --extra-index-url https://download.pytorch.org/whl/cpu"
    return InputError(advice)


@contextmanager
def missing_libraries_named() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name in (*EXTRAS, *NOT_IN_THE_DEMO):
            raise not_installed(error.name) from None
        raise


@contextmanager
def native_logs_hidden() -> Iterator[None]:
    """Discard what is written to standard error meanwhile. LiteRT and camera drivers have no switch for theirs."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


class FormError(InputError):
    """What was filled in is wrong. `fields` gives the message to put beside each field, by its name."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(" ".join(fields.values()))
        self.fields = fields
