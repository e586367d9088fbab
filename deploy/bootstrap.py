"""Creates `.venv` for the Makefile. It runs before anything is installed, on whichever Python 3 is at hand."""

from __future__ import annotations

import ctypes.util
import re
import shutil
import subprocess
import sys
from pathlib import Path

PYTHON = ".venv/bin/python"
PIP = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--constraint", "constraints.txt"]
CPU_TORCH = "torch==2.13.0+cpu"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
LIBRARIES = {"GL": "libgl1", "EGL": "libegl1 libegl-mesa0 libgl1-mesa-dri"}
NOT_IN_THE_DEMO = ("av", "onnx", "onnxruntime", "piper-tts", "tokenizers")
"""Speech and video files."""


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def supported_python() -> str:
    probe = "import sys; assert (3, 11) <= sys.version_info < (3, 13)"
    for name in (sys.executable, "python3.12", "python3.11"):
        if shutil.which(name) and succeeds(name, "-c", probe):
            return name
    found = sys.version.split()[0]
    sys.exit(f"Usher needs Python 3.11 or 3.12, and this is {found}. Install one, then: make PYTHON=/path/to/it")


def check_libraries() -> None:
    missing = [package for library, package in LIBRARIES.items() if not ctypes.util.find_library(library)]
    if missing:
        sys.exit(f"Usher needs system libraries. On Debian or Ubuntu: sudo apt-get install {' '.join(missing)}")


def install_cpu_torch() -> None:
    """On Linux, plain `torch` is a CUDA build that Usher has no use for."""
    if not any(succeeds(*PIP, "--no-deps", CPU_TORCH, *source) for source in ([], ["--index-url", CPU_TORCH_INDEX])):
        print("No CPU build of torch can be had here. The usual build adds about 3 GB to the download.", flush=True)


def install(*arguments: str) -> None:
    if subprocess.run([*PIP, *arguments], check=False).returncode:
        sys.exit("Installing failed; pip's message is above.")


def install_the_demo() -> None:
    print("Installing what the demo needs into .venv: under 900 MB on disk.", flush=True)
    listing = "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'])"
    wanted = subprocess.check_output([PYTHON, "-c", listing], text=True).split()
    # Python compiles the few modules that get imported.
    install("--no-compile", *(one for one in wanted if re.split(r"[^\w-]", one)[0] not in NOT_IN_THE_DEMO))
    install("--no-deps", "--editable", ".")


def install_everything() -> None:
    print("Installing Usher, its training and its tests into .venv: about 2.5 GB on disk.", flush=True)
    if sys.platform == "linux":
        install_cpu_torch()
    install("--editable", ".[dev,train,whisper]")


def main() -> None:
    python = supported_python()
    if sys.platform == "linux":
        check_libraries()
    if not Path(".venv/bin/pip").exists() and not succeeds(python, "-m", "venv", ".venv"):
        sys.exit(f"{python} cannot make a virtual environment. On Debian or Ubuntu: sudo apt-get install python3-venv")
    if sys.argv[1:] == ["demo"]:
        install_the_demo()
    else:
        install_everything()
    # pip compiles what it installs, but not an editable project, which would slow its first start.
    succeeds(PYTHON, "-m", "compileall", "behaviours", "deploy", "knowledge", "perception", "trees")


if __name__ == "__main__":
    main()
