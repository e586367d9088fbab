"""A site's own branches. Only `site.toml` can name code to run: a recording or a scenario never does."""

import importlib.util
import sys
import zlib
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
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


class Extensions(MetaPathFinder):
    """Makes a site's files importable under names of their own, which shadow no other module."""

    def __init__(self, site: Site) -> None:
        paths = (site.folder / name for name in site.settings.extensions)
        self.paths = {f"usher_extension_{zlib.crc32(bytes(path)):x}": path for path in paths}
        if self.paths and self.paths not in [getattr(finder, "paths", None) for finder in sys.meta_path]:
            sys.meta_path.append(self)

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return importlib.util.spec_from_file_location(name, self.paths[name]) if name in self.paths else None


def builder(site: Site | None) -> Builder:
    """What builds this site's tree, for `Engine`."""
    modules = {path: _imported(name, path) for name, path in Extensions(site).paths.items()} if site else {}

    def build(desk: Desk) -> Behaviour:
        root = usher(desk)
        for path, module in modules.items():
            try:
                graft(root, module.branches(desk))
            except Exception as error:
                raise InputError(f"{path}: {describe_fault('branches', error)}.") from error
        return root

    return build


def _imported(name: str, path: Path) -> ModuleType:
    if path.suffix != ".py" or not path.is_file():
        raise InputError(f"{path}: site.toml names this extension, but there is no such Python file.")
    try:
        module = importlib.import_module(name)
    except SyntaxError as error:
        raise InputError(f"{error.filename}:{error.lineno}: {error.msg}.") from error
    except Exception as error:
        raise InputError(f"{path}: {describe_fault('import', error)}.") from error
    if not hasattr(module, "branches"):
        raise InputError(f"{path}: an extension needs a function `branches(desk)`; see docs/extending.md.")
    return module
