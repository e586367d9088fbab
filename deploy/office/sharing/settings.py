"""The `[database]` table of `site.toml`."""

from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator

from deploy.site.tables import Table

EXAMPLE = "postgresql://usher:password@db.example.com/usher"


class DatabaseSettings(Table):
    heading = "database"

    url: SecretStr | None = Field(default=None, examples=[EXAMPLE])
    """The PostgreSQL server through which several desks share one visitor log. One desk needs none."""
    entrance: str = Field(default="", max_length=60, examples=["North door"])
    """This desk's name in a shared log. By default, that of its folder and its computer."""

    @field_validator("url")
    @classmethod
    def _names_a_server(cls, url: SecretStr | None) -> SecretStr | None:
        return SecretStr(checked_url(text)) if url and (text := url.get_secret_value().strip()) else None


def checked_url(url: str) -> str:
    """One in which no part of the password can be taken for the host, which messages name."""
    scheme, _, rest = url.partition("://")
    if scheme not in ("postgresql", "postgres", "postgresql+psycopg"):
        raise ValueError(f"write it as {EXAMPLE}")
    try:
        parts = urlsplit(url := f"postgresql://{rest}")
        is_clear = parts.netloc.count("@") == url.count("@") <= 1 and "#" not in url and parts.port != 0
    except ValueError:
        is_clear = False
    if not is_clear:
        raise ValueError("give its port as a number, and write @ / ? # in its password as %40 %2F %3F %23")
    return url
