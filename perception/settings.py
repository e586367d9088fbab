"""The base of every table in a settings or scenario file."""

from pydantic import BaseModel, ConfigDict, field_validator

LARGEST_QUANTITY = 1e8
"""So many minutes still fit in a date."""


class Section(BaseModel):
    """Immutable, and strict about keys, so that a misspelt one is refused and not ignored."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, hide_input_in_errors=True
    )

    @field_validator("*")
    @classmethod
    def _is_of_a_usable_size(cls, value: object) -> object:
        if isinstance(value, float) and abs(value) > LARGEST_QUANTITY:
            raise ValueError(f"it is past the limit of {LARGEST_QUANTITY:,.0f}")
        return value
