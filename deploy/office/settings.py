"""The `[office]` table of `site.toml`."""

from perception.settings import Section


class OfficeSettings(Section):
    pass
