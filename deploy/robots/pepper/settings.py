"""The `[robot.pepper]` table of `site.toml`."""

from knowledge.settings import Section


class PepperSettings(Section):
    pass
