"""An OpenGL context that needs no display."""

import importlib
import os
import sys
from collections.abc import Iterable
from typing import Any

from perception.errors import InputError

_PACKAGES = {"egl": "libegl1 libegl-mesa0 libgl1-mesa-dri", "osmesa": "libosmesa6"}


def open_context() -> Any:
    """A context, current in this thread: EGL on Linux and CGL on a Mac, unless MUJOCO_GL names another."""
    backend = os.environ.get("MUJOCO_GL") or ("cgl" if sys.platform == "darwin" else "egl")
    # Mesa's software renderer spends more CPU in all on worker threads than it does alone.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    try:
        context = importlib.import_module(f"mujoco.{backend}").GLContext(1, 1)
        context.make_current()
    except Exception as error:  # PyOpenGL reports a missing library with any of half a dozen types.
        advice = f"On Debian or Ubuntu: sudo apt install {_PACKAGES[backend]}" if backend in _PACKAGES else ""
        raise InputError(
            f"The simulator cannot draw with {backend} ({error}). {advice or 'Set MUJOCO_GL to egl or osmesa.'}"
        ) from error
    return context


def simplify_filtering(textures: Iterable[int]) -> None:
    """MuJoCo blends two sizes of each texture, which doubles a software renderer's time."""
    from OpenGL import GL

    for texture in textures:
        GL.glBindTexture(GL.GL_TEXTURE_2D, int(texture))
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
