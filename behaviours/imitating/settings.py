"""The `[imitation]` table of `site.toml`."""

from perception.settings import Section


class ImitationSettings(Section):
    pass
