"""The `[console]` table of `site.toml`."""

from ipaddress import ip_address

from pydantic import Field, IPvAnyAddress, SecretStr

from deploy.console import PORT
from deploy.site.tables import Table


class ConsoleSettings(Table):
    heading = "console"

    listen: IPvAnyAddress = Field(default="127.0.0.1", validate_default=True)
    """This computer only. "0.0.0.0" lets in the whole network, and then staff have to log in."""
    port: int = Field(default=PORT, ge=0, le=65535)
    """If it is busy, another is taken."""
    token: SecretStr | None = Field(default=None, min_length=16, examples=["sixteen or more characters"])
    """It logs in an administrator who has no account. By default a new one is printed at each start that needs one."""
    names: tuple[str, ...] = ()
    """Other host names by which staff reach the console, such as ["reception.example.org"]."""

    @property
    def is_private(self) -> bool:
        """Whether only this computer can reach it."""
        return ip_address(self.listen).is_loopback and not self.names
