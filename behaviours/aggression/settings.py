"""The `[aggression]` table of `site.toml`."""

from perception.settings import Section


class AggressionSettings(Section):
    pass
