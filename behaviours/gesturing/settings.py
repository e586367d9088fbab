"""The `[motion]` table of `site.toml`."""

from perception.settings import Section


class MotionSettings(Section):
    pass
