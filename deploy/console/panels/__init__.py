"""Panels that place themselves: each `Panel` subclass with a `title` in a module here becomes a tab or a card."""

import importlib
import pkgutil

from deploy.console.panel import Panel
from deploy.console.viewer import Viewer


def placed_on(page: str, viewer: Viewer) -> list[type[Panel]]:
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    for plugin in viewer.run.site.extensions if viewer.run.site else ():
        with plugin.blamed():
            plugin.module("panel")
    offered = {"any tree": True, "usher": viewer.run.config, "live desk": viewer.run.setup}
    kinds = [kind for kind in _descendants(Panel) if kind.title and kind.page == page and offered[kind.needs]]
    return sorted(kinds, key=lambda kind: (kind.rank, kind.title))


def _descendants(kind: type[Panel]) -> list[type[Panel]]:
    return [found for child in kind.__subclasses__() for found in (child, *_descendants(child))]
