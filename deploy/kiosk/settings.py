"""The `[kiosk]` table of `site.toml`."""

from perception.settings import Section


class KioskSettings(Section):
    pass
