"""The `[offers]` table of `site.toml`."""

from perception.settings import Section


class OfferSettings(Section):
    pass
