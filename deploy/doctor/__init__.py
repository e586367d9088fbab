"""`usher doctor`. Each module here has `findings(site)`, which checks one part of a site."""

import importlib
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass

from deploy.site.folder import Site
from perception.errors import InputError


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    text: str
    """What was found and, for a fault, how to mend it."""


def examine(site: Site) -> Iterator[Finding]:
    for module in pkgutil.iter_modules(__path__):
        try:
            yield from importlib.import_module(f"{__name__}.{module.name}").findings(site)
        except (InputError, OSError) as error:
            yield Finding(module.name, False, str(error))
