"""A site's extensions in a running desk."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from deploy.site.folder import Site
from trees.branches import graft
from trees.engine.engine import Builder
from trees.root import usher


def builder(site: Site | None) -> Builder:
    """What builds this site's tree, for `Engine`."""
    hooks = {plugin: hook for plugin in (site.extensions if site else ()) if (hook := plugin.hook("branches"))}

    def build(desk: Desk) -> Behaviour:
        root = usher(desk)
        for plugin, branches in hooks.items():
            with plugin.blamed():
                graft(root, branches(desk))
        return root

    return build
