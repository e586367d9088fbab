"""The `[helping]` table of `site.toml`."""

from perception.settings import Section


class HelpingSettings(Section):
    pass
