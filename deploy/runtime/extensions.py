"""A site's own branches. Only `site.toml` can name code to run: a recording or a scenario never does."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.leaves.leaf import describe_fault
from deploy.site.folder import Site
from perception.errors import InputError
from trees.branches import graft
from trees.engine.engine import Builder
from trees.root import usher


def load(site: Site) -> dict[Path, ModuleType]:
    """Import each of the site's extensions, once for each process."""
    paths = (site.folder / name for name in site.settings.extensions)
    return {path: _imported(path) for path in paths}


def builder(site: Site | None) -> Builder:
    """What builds this site's tree, for `Engine`."""
    modules = load(site) if site else {}

    def build(desk: Desk) -> Behaviour:
        root = usher(desk)
        for path, module in modules.items():
            try:
                graft(root, module.branches(desk))
            except Exception as error:
                raise InputError(f"{path}: {describe_fault('branches', error)}.") from error
        return root

    return build


def _imported(path: Path) -> ModuleType:
    name = f"usher_extension_{path.stem}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        if not (spec and spec.loader and path.is_file()):
            raise InputError(f"{path}: site.toml names this extension, but there is no such Python file.")
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except Exception as error:
            del sys.modules[name]
            raise InputError(f"{path}: {describe_fault('import', error)}.") from error
    if not hasattr(sys.modules[name], "branches"):
        raise InputError(f"{path}: an extension needs a function `branches(desk)`; see docs/extending.md.")
    return sys.modules[name]
