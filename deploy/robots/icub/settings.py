"""The `[robot.icub]` table of `site.toml`."""

from knowledge.settings import Section


class IcubSettings(Section):
    pass
