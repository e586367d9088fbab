"""Whether the decisions that the site holds for approval can be held."""

from collections.abc import Iterator

from deploy.runtime.doctor import Finding
from deploy.runtime.extensions import builder
from deploy.services.wizard.service import check_holds
from deploy.site.folder import Site
from perception.errors import InputError
from trees.engine.engine import Engine


def findings(site: Site) -> Iterator[Finding]:
    if held := site.config.wizard.hold:
        try:
            check_holds(held, Engine(site.config, builder(site)).spec, site.folder / "site.toml", ("wizard", "hold"))
        except InputError as error:
            yield Finding("wizard", False, str(error))
        else:
            yield Finding("wizard", True, f"The robot waits for an operator's approval to {', '.join(held)}.")
