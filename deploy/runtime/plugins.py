"""Finding the parts of a desk. Each is a module, or a folder with a module for each of its roles."""

import importlib
import pkgutil
from collections.abc import Iterator
from importlib.util import find_spec
from types import ModuleType


def modules(role: str, *places: str) -> Iterator[ModuleType]:
    """A place that ends in `.*` stands for each of its members. One that is a single module plays every role."""
    for place in places:
        if place.endswith(".*"):
            package = importlib.import_module(place.removesuffix(".*"))
            for member in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
                if member.ispkg:
                    yield from modules(role, member.name)
                elif role == "service":
                    yield importlib.import_module(member.name)
        elif find_spec(f"{place}.{role}"):
            yield importlib.import_module(f"{place}.{role}")
