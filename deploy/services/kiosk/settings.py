"""The `[kiosk]` table of `site.toml`."""

from ipaddress import IPv4Address

from pydantic import Field, IPvAnyAddress

from deploy.site.tables import Table


class KioskSettings(Table):
    heading = "kiosk"

    listen: IPvAnyAddress = Field(default=IPv4Address("127.0.0.1"), examples=["0.0.0.0"])
    """By default only this computer can open the kiosk. Pepper's tablet and hosts' reply links need "0.0.0.0", or
    this computer's address on their network. The page opens only with the key in its address."""
    port: int = Field(default=8471, ge=0, le=65535)
    """A headless run serves the kiosk only if something in this table, or office.reply_url, is set."""
    address: str | None = Field(default=None, pattern=r"^[A-Za-z0-9.-]+$", examples=["192.168.1.20"])
    """This computer's name or IPv4 address as the tablet reaches it. By default, its address towards the robot."""
    suggest_hosts: bool = True
    """Show up to four colleagues once three letters of a host's name are typed. Visitors are never suggested."""
