"""The base of every table in a settings or scenario file."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Immutable, and strict about keys, so that a misspelt one is refused and not ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
