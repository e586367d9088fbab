"""A site's extensions in a running desk."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence

from py_trees.behaviour import Behaviour

from behaviours.commands.base import Order, Outcome, Start
from behaviours.desk import Desk
from deploy.runtime.remote import Remote
from deploy.runtime.service import Service, Setup, Ticking
from deploy.site.folder import Site
from deploy.site.plugins import Plugin
from perception.errors import InputError
from perception.percepts.base import Input, Unrecorded
from trees.branches import graft
from trees.engine.engine import Builder
from trees.engine.moment import Moment
from trees.engine.vetting import named, vetted_message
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
        if service is not None and not _are_names(service.ports):
            raise InputError(f'{plugin.path}: a service\'s `ports` must be a tuple of names, such as ("bell",).')
        if isinstance(service, Remote):
            yield _vetting(service, plugin)
        elif service is not None:
            yield Guarded(service, plugin)


def _are_names(ports: object) -> bool:
    return isinstance(ports, tuple | list | set | frozenset) and all(isinstance(port, str) for port in ports)


def _vetting(service: Remote, plugin: Plugin) -> Remote:
    """Its process contains its exceptions, but not what it sends."""
    poll, guard = service.poll, Guarded(service, plugin)
    vars(service)["poll"] = lambda t: guard.vetted(poll(t))
    return service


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
            self._failed.append(self._failure(order.handle))

    def poll(self, t: float) -> list[Input]:
        inputs, self._failed = self._failed, []
        self._try(lambda: inputs.extend(self._service.poll(t) or ()))
        self.ready, self.finished = self._service.ready, self._service.finished
        return self.vetted(inputs)

    def vetted(self, messages: Iterable[object]) -> list[Input]:
        """Those that can be recorded. An outcome that cannot still ends its command."""
        inputs: list[Input] = []
        for message in messages:
            if not self._try(_admit, message, inputs) and isinstance(message, Outcome) and type(message.handle) is int:
                inputs.append(self._failure(message.handle))
        return inputs

    def heed(self, inputs: Sequence[Input]) -> None:
        self._try(self._service.heed, inputs)

    def follow(self, moment: Moment) -> None:
        self._try(self._service.follow, moment)

    def close(self) -> None:
        self._try(self._service.close)

    def _failure(self, handle: int) -> Outcome:
        return Outcome(handle, False, f"the {self._plugin.name} extension failed")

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


def _admit(message: object, inputs: list[Input]) -> None:
    if not isinstance(message, Input):
        raise TypeError(f"poll gave {named(message)}, which is not an Input")
    inputs.append(message if isinstance(message, Unrecorded) else vetted_message(message))
