"""A qi session on which nothing can wait for ever.

qi has no timeouts of its own, and does not notice a frozen robot. No Python callback is ever handed to a call
either, since one that is in flight when the interpreter ends aborts the process. For the same reason, close a
connection that offers a service well before an ordinary exit.
"""

import socket
import time
from types import ModuleType
from typing import Any

from pydantic import SecretStr

from deploy.robots.driver import LinkError
from deploy.robots.pepper.greetings import UNANSWERED, Greeting
from deploy.robots.pepper.settings import PepperSettings
from perception.errors import InputError, not_installed

PATIENCE_S = 3.0
"""For a call that the robot answers at once, on a poor network."""
_GREETING = "the first greeting"


class RefusedError(LinkError):
    """The robot answered with an error."""


def load_qi() -> ModuleType:
    try:
        import qi
    except ImportError as error:
        raise not_installed("qi") from error
    # It logs to standard output, and once for every failed attempt to connect.
    qi.logging.setLevel(qi.logging.FATAL)
    module: ModuleType = qi
    return module


class Call:
    """A request on its way. Both ways of asking about it raise `LinkError` once it is overdue."""

    def __init__(self, name: str, future: Any, within_s: float) -> None:
        self.name, self._future, self._within_s = name, future, within_s
        self.sent = time.monotonic()

    def done(self, wait_s: float = 0.0) -> bool:
        left_s = self.sent + self._within_s - time.monotonic()
        if (wait_ms := round(1000 * min(wait_s, left_s))) > 0:
            self._future.wait(wait_ms)
        if self._future.isFinished():
            return True
        if left_s <= wait_s:
            raise LinkError(f"Pepper did not answer {self.name} within {self._within_s:g} s")
        return False

    def result(self) -> Any:
        self.done(self._within_s + 1.0)
        try:
            return self._future.value(0)
        except RuntimeError as error:
            raise RefusedError(f"{self.name} failed: {' '.join(str(error).split())}") from None


class _Login:
    """Both the authenticator and its factory, under the names that qi calls."""

    def __init__(self, user: str, password: SecretStr) -> None:
        self._user, self._password = user, password

    def newAuthenticator(self) -> "_Login":
        return self

    def initialAuthData(self) -> dict[str, str]:
        return {"user": self._user, "token": self._password.get_secret_value()}


class Connection:
    """Good for one `open`. Methods are spelt "Service.method"."""

    def __init__(self, settings: PepperSettings) -> None:
        if not settings.host:
            raise InputError("site.toml: robot.pepper.host is not set; press Pepper's chest button to hear it.")
        self._settings = settings
        self._session = load_qi().Session()
        self._services: dict[str, Any] = {}
        self._is_greeting = False
        """Such a session is left for `UNANSWERED` to close."""
        if settings.password:
            self._session.setClientAuthenticatorFactory(_Login(settings.user, settings.password))

    def open(self) -> None:
        url = self._settings.url
        try:
            self._greet(url)
        except LinkError as error:
            # A failed login shows only as "disconnected".
            login = (
                "are the user and password right" if self._settings.password else "if it runs 2.9, is a password set"
            )
            raise LinkError(f"no NAOqi at {url} ({error}). Is Pepper on and on this network, and {login}?") from None

    @property
    def is_open(self) -> bool:
        """Still true for a robot that has frozen."""
        return bool(self._session.isConnected())

    def services(self) -> set[str]:
        listing = Call("the list of services", self._session.services(_async=True), PATIENCE_S).result()
        return {service["name"] for service in listing}

    def fetch(self, *services: str) -> None:
        """Get fresh proxies. Those of a service that has restarted stay dead."""
        calls = [Call(name, self._session.service(name, _async=True), PATIENCE_S) for name in services]
        self._services |= {call.name: call.result() for call in calls}

    def offer(self, name: str, service: object) -> None:
        """Let the robot call it. qi would listen on loopback, so it is given the one address that faces the robot."""
        port = self._settings.microphone_port or 0
        try:
            # Connecting a datagram socket picks a route and sends nothing.
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                probe.connect((self._settings.host, self._settings.port or 9559))
                url = f"tcp://{probe.getsockname()[0]}:{port}"
        except OSError as error:
            raise LinkError(f"there is no route to {self._settings.host} ({error.strerror})") from None
        try:
            Call("listen", self._session.listen(url, _async=True), PATIENCE_S).result()
        except LinkError:
            raise LinkError(f"this computer cannot listen at {url}; change robot.pepper.microphone_port.") from None
        Call(f"registering {name}", self._session.registerService(name, service, _async=True), PATIENCE_S).result()

    def has(self, service: str) -> bool:
        """Whether it has been fetched."""
        return service in self._services

    def start(self, name: str, *args: object, within_s: float = PATIENCE_S) -> Call:
        """Send a request to a service that has been fetched. Never waits."""
        service, method = name.split(".")
        try:
            return Call(name, self._services[service].call(method, *args, _async=True), within_s)
        except RuntimeError as error:
            raise RefusedError(f"{name} failed: {error}") from None

    def call(self, name: str, *args: object, within_s: float = PATIENCE_S) -> Any:
        return self.start(name, *args, within_s=within_s).result()

    def close(self) -> None:
        """Returns at once, and fails every call to a service that is still waiting, in any thread."""
        if not self._is_greeting:
            self._session.close()

    def _greet(self, url: str) -> None:
        if not (earlier := UNANSWERED[url]).allow_another(PATIENCE_S):
            raise LinkError(f"Pepper did not answer {_GREETING} within {PATIENCE_S:g} s")
        self._is_greeting = True
        call = Call(_GREETING, answer := self._session.connect(url, _async=True), PATIENCE_S)
        try:
            call.done(PATIENCE_S)
        except LinkError:
            earlier.keep(Greeting(self._session, answer, call.sent))
            raise
        self._is_greeting = False
        earlier.close()
        call.result()
