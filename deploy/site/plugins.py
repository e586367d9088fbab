"""Finding the parts of a desk: Usher's own services and robots, and a site's extensions.

A plugin is a folder with a module for each role that it plays, or one module that plays them all. Only `site.toml` can
name an extension: a recording or a scenario never does.
"""

import importlib
import importlib.util
import pkgutil
import sys
import traceback
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from perception.errors import InputError

ENTRY_POINTS = "usher.extensions"
HOOKS = {"branches": "tree", "start": "service", "robot": "robot", "findings": "doctor"}
"""Each function that a plugin may offer, and the module of its folder that holds it."""
SITE_FILES: dict[str, Path] = {}
"""The extensions in sites' folders, by module names of their own, which shadow no other module."""
_DEPLOY = Path(__file__).parents[1]


@dataclass(frozen=True)
class Plugin:
    name: str
    """That of its folder, file or entry point. For a robot this is `robot.kind`."""
    package: str
    path: Path

    def has(self, role: str) -> bool:
        return (self.path / f"{role}.py").is_file() or (self.path / role / "__init__.py").is_file()

    def module(self, role: str) -> ModuleType:
        return importlib.import_module(f"{self.package}.{role}" if self.has(role) else self.package)

    def hook(self, name: str) -> Callable[..., Any] | None:
        found = getattr(self.module(HOOKS[name]), name, None)
        return found if callable(found) else None

    def files(self, pattern: str) -> list[Path]:
        return sorted(self.path.glob(pattern))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn a mistake in its code into a message that says where."""
        try:
            yield
        except InputError:
            raise
        except SyntaxError as error:
            raise InputError(f"{error.filename}:{error.lineno}: {error.msg}.") from error
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f"{one.filename}:{one.lineno}" for one in frames if Path(one.filename).is_relative_to(self.path)]
            raise InputError(f"{own[-1] if own else self.path}: {type(error).__name__}: {error}.") from error


@cache
def built_in(role: str) -> tuple[Plugin, ...]:
    """Usher's own that play this role. None is imported, so a single module counts only as a service."""
    office = _DEPLOY / "office", _DEPLOY / "office" / "sharing"
    paths = [_DEPLOY / "console", *office, *_members("services"), _DEPLOY / "robots", *_members("robots")]
    found = (Plugin(p.stem, ".".join(p.with_suffix("").relative_to(_DEPLOY.parent).parts), p) for p in paths)
    single = _DEPLOY / "services" if role == "service" else None
    return tuple(one for one in found if one.has(role) or (one.path.is_file() and one.path.parent == single))


def built_in_robots(role: str = "robot") -> list[Plugin]:
    return [plugin for plugin in built_in(role) if plugin.path.parent == _DEPLOY / "robots"]


def _members(package: str) -> list[Path]:
    members = pkgutil.iter_modules([str(_DEPLOY / package)])
    return [_DEPLOY / package / (one.name if one.ispkg else f"{one.name}.py") for one in members]


def extension(name: str, folder: Path) -> Plugin | None:
    """A file or folder of the site, or else an installed package's entry point. Its code is imported here."""
    path = folder / name
    if name and (path.is_dir() or (path.suffix == ".py" and path.is_file())):
        plugin = Plugin(path.stem.lower(), f"usher_extension_{zlib.crc32(bytes(path)):x}", path)
        make_importable({plugin.package: path})
    elif package := installed().get(name):
        with Plugin(name, package, Path(package)).blamed():
            module = importlib.import_module(package)
        plugin = Plugin(name.lower(), package, Path(next(iter(getattr(module, "__path__", ())), str(module.__file__))))
    else:
        return None
    with plugin.blamed():
        hooks = [plugin.hook(hook) for hook in HOOKS]
        plugin.module("settings")
    has_panel = plugin.has("panel") or hasattr(sys.modules[plugin.package], "Panel")
    if not (any(hooks) or has_panel or plugin.files("phrases.toml") or plugin.files("*.owl")):
        wanted = "`branches(desk)`, `start(setup)`, `robot(settings)` or `findings(site)`"
        raise InputError(f"{plugin.path}: an extension needs a function {wanted}; see docs/extending.md.")
    return plugin


def installed() -> dict[str, str]:
    """The package of each installed extension. Listing them runs none."""
    from importlib.metadata import entry_points

    return {point.name: point.module for point in entry_points(group=ENTRY_POINTS)}


def make_importable(files: Mapping[str, Path]) -> None:
    SITE_FILES.update(files)
    if files and _SiteFinder not in sys.meta_path:
        sys.meta_path.append(_SiteFinder)


class _SiteFinder:
    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> ModuleSpec | None:
        if (path := SITE_FILES.get(name)) is None:
            return None
        if (source := path / "__init__.py" if path.is_dir() else path).is_file():
            return importlib.util.spec_from_file_location(name, source)
        bare = ModuleSpec(name, None, is_package=True)
        bare.submodule_search_locations = [str(path)]
        return bare
