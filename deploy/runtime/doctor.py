"""`usher doctor`. The `doctor` module in a folder has `findings(site)`, which checks that part of a site."""

from collections.abc import Iterator
from dataclasses import dataclass

from deploy.site.folder import Site
from deploy.site.plugins import built_in
from perception.errors import InputError


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    text: str
    """What was found and, for a fault, how to mend it."""


def examine(site: Site) -> Iterator[Finding]:
    """Of the robots, only the site's own is checked."""
    chosen = dict(site.settings)["robot"].kind
    for plugin in (*built_in("doctor"), *site.extensions):
        if (plugin.name == chosen or not plugin.hook("robot")) and (findings := plugin.hook("findings")):
            try:
                with plugin.blamed():
                    try:
                        yield from findings(site)
                    except OSError as error:
                        raise InputError(str(error)) from error
            except InputError as error:
                yield Finding(plugin.name, False, str(error))
