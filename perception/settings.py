"""The base of every table in a settings or scenario file."""

from typing import Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

LARGEST_QUANTITY = 1e8
"""So many minutes still fit in a date."""


class Section(BaseModel):
    """Immutable, and strict about keys, so that a misspelt one is refused and not ignored."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _with_choices_in_any_case(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        return table | {
            name: choice
            for name, field in cls.model_fields.items()
            if isinstance(given := table.get(name), str)
            for choice in _choices(field.annotation)
            if choice.casefold() == given.casefold()
        }

    @field_validator("*")
    @classmethod
    def _is_of_a_usable_size(cls, value: object) -> object:
        if isinstance(value, float) and abs(value) > LARGEST_QUANTITY:
            raise ValueError(f"it is past the limit of {LARGEST_QUANTITY:,.0f}")
        return value


def _choices(kind: object) -> list[str]:
    if get_origin(kind) is Literal:
        return [one for one in get_args(kind) if isinstance(one, str)]
    return [choice for part in get_args(kind) for choice in _choices(part)]
