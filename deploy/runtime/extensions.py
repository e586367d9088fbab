"""A site's extensions in a running desk."""

import logging
from collections.abc import Callable, Iterator, Sequence

from py_trees.behaviour import Behaviour

from behaviours.commands.base import Order, Outcome, Start
from behaviours.desk import Desk
from deploy.runtime.remote import Remote
from deploy.runtime.service import Service, Setup, Ticking
from deploy.site.folder import Site
from deploy.site.plugins import Plugin
from perception.errors import InputError
from perception.percepts.base import Input
from trees.branches import graft
from trees.engine.engine import Builder
from trees.engine.moment import Moment
from trees.root import usher

log = logging.getLogger(__name__)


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


def services(setup: Setup) -> Iterator[Service]:
    """Those that the site's extensions start."""
    for plugin in setup.site.extensions:
        with plugin.blamed():
            start = plugin.hook("start")
            service = start and start(setup)
        if service is not None and not isinstance(service, Service):
            raise InputError(f"{plugin.path}: `start` must return a Service, or None.")
        if service is not None:
            yield service if isinstance(service, Remote) else Guarded(service, plugin)


class Guarded(Service):
    """An exception in an extension's service fails that service's command and is logged, and the desk goes on."""

    def __init__(self, service: Service, plugin: Plugin) -> None:
        self._service, self._plugin, self.ports = service, plugin, service.ports
        self._failed: list[Input] = []
        self._reported: set[str] = set()

    def meet(self, loop: Ticking) -> None:
        with self._plugin.blamed():
            self._service.meet(loop)

    def send(self, order: Order) -> None:
        if not self._try(self._service.send, order) and isinstance(order, Start):
            self._failed.append(Outcome(order.handle, False, f"the {self._plugin.name} extension failed"))

    def poll(self, t: float) -> list[Input]:
        inputs, self._failed = self._failed, []
        self._try(self._gather, t, inputs)
        self.ready, self.finished = self._service.ready, self._service.finished
        return inputs

    def heed(self, inputs: Sequence[Input]) -> None:
        self._try(self._service.heed, inputs)

    def follow(self, moment: Moment) -> None:
        self._try(self._service.follow, moment)

    def close(self) -> None:
        self._try(self._service.close)

    def _gather(self, t: float, inputs: list[Input]) -> None:
        for message in self._service.poll(t) or ():
            if not isinstance(message, Input):
                raise TypeError(f"poll gave a {type(message).__name__}, which is not an Input")
            inputs.append(message)

    def _try(self, call: Callable[..., object], *args: object) -> bool:
        try:
            with self._plugin.blamed():
                call(*args)
        except InputError as error:
            # By where it happened, since its message may differ at every tick.
            if (place := str(error).partition(": ")[0]) not in self._reported:
                self._reported.add(place)
                log.error("%s", error)
            return False
        return True
