"""What to tell someone who asks for a feature whose packages are not installed."""

import shlex
import sys

from perception.errors import InputError

EXTRAS = {"qi": "pepper", "torch": "train", "transformers": "whisper"}
"""By the module that each brings."""


def not_installed(module: str) -> InputError:
    pip = f"{shlex.quote(sys.executable)} -m pip install"
    advice = f"this needs {module}, which is not installed. Add it with: {pip} 'usher-robot[{EXTRAS[module]}]'"
    if module != "qi" and sys.platform == "linux":
        advice += " --extra-index-url https://download.pytorch.org/whl/cpu"
    return InputError(advice)
