"""Asks the relay for its state, which does not switch it."""

from collections.abc import Iterator

from deploy.runtime.doctor import Finding
from deploy.site.folder import Site

from .service import call
from .settings import DoorSettings


def findings(site: Site) -> Iterator[Finding]:
    trouble = call(site.table(DoorSettings))
    yield Finding("door", not trouble, f"{trouble}. Check door.relay." if trouble else "Its relay answers.")
