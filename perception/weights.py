"""The file that holds a trained model."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from perception import limits
from perception.errors import InputError


@contextmanager
def opened(path: Path, kind: str, newest: int) -> Iterator[tuple[dict[str, Any], dict[str, NDArray[Any]]]]:
    """Its notes and arrays. Build the model and try it inside, where whatever does not fit refuses the file."""
    try:
        with safe_open(limits.MODEL.vet(path), "np") as file:
            about = json.loads((file.metadata() or {})[f"usher {kind}"])
            if about["format"] > newest:
                raise InputError(
                    f"{path}: made by a newer Usher (format {about['format']}); upgrade, or train it again."
                )
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if not all((np.abs(array, dtype=float) < 1e9).all() for array in arrays.values()):
            raise InputError(f"{path}: some of its weights are not usable numbers; train it again.")
        yield about, arrays
    except (SafetensorError, LookupError, ValueError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path}: not a {kind.removesuffix('s')} model; make one with `usher train {kind}`.") from None
