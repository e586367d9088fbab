"""The `[door]` table of `site.toml`."""

from pydantic import Field, HttpUrl

from deploy.site.tables import Table


class DoorSettings(Table):
    heading = "door"

    relay: HttpUrl
    """Such as "http://192.168.1.40/relay/0"."""
    unlocked_s: int = Field(default=20, ge=1, le=300)
