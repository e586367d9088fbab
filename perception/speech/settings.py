"""The `[speech]` table of `site.toml`."""

from perception.settings import Section


class SpeechSettings(Section):
    pass
