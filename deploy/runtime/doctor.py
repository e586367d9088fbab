"""`usher doctor`. The `doctor` module in a folder has `findings(site)`, which checks that part of a site."""

from collections.abc import Iterator
from dataclasses import dataclass

from deploy.runtime.plugins import modules
from deploy.site.folder import Site
from perception.errors import InputError


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    text: str
    """What was found and, for a fault, how to mend it."""


def examine(site: Site) -> Iterator[Finding]:
    for module in modules("doctor", "deploy.services.*", "deploy.office", "deploy.robots.*"):
        try:
            yield from module.findings(site)
        except (InputError, OSError) as error:
            yield Finding(module.__name__.split(".")[-2], False, str(error))
