"""The `[console]` table of `site.toml`."""

from perception.settings import Section


class ConsoleSettings(Section):
    pass
