"""The tables of `site.toml` that belong to plugins, and how they join the tables above them."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar, Self, TypeVar, cast

from pydantic import ConfigDict, Field, create_model

from deploy.site.plugins import Plugin, built_in
from perception.errors import InputError
from perception.settings import Section

T = TypeVar("T", bound="Table")
Extensions = tuple[Plugin, ...]


class Table(Section):
    """A plugin's settings. Defining one in its `settings` module adds it to `site.toml`; `site.table` reads it."""

    heading: ClassVar[str]
    """Such as "kiosk", or "robot.pepper"."""

    @classmethod
    def schema_for(cls, extensions: Extensions) -> type[Self]:
        """The model that checks this table at a site with those extensions."""
        return cls


class OuterTable(Table):
    """One with plugins' tables inside it."""

    model_config = ConfigDict(extra="allow")
    _extensions: Extensions = ()

    @property
    def plugins(self) -> Extensions:
        """The site's extensions."""
        return self._extensions

    def table(self, kind: type[T]) -> T:
        name, *deeper = kind.heading.removeprefix(f"{self.heading}.").split(".")
        inner = (self.model_extra or {}).get(name)
        return kind() if inner is None else cast(T, inner.table(kind) if deeper else inner)

    def with_table(self, inner: Table) -> Self:
        return self.model_copy(update={inner.heading.removeprefix(f"{self.heading}."): inner})

    @classmethod
    def schema_for(cls, extensions: Extensions, **fields: Any) -> type[Self]:
        for plugin, kind in _tables(extensions):
            outer, _, name = kind.heading.rpartition(".")
            if outer != cls.heading:
                continue
            if name in fields or name in cls.model_fields or name == "format" or hasattr(cls, name):
                raise InputError(f"{plugin.path}: the heading [{kind.heading}] is taken; choose another.")
            schema = kind.schema_for(extensions)
            # An empty table is checked too, so that a setting with no default is reported as missing.
            fields[name] = schema, Field(default_factory=dict, validate_default=True)
        strict = {"extra": "forbid"}
        return create_model(cls.__name__, __base__=cls, __module__=cls.__module__, __cls_kwargs__=strict, **fields)

    def portable(self, extensions: Extensions) -> Self:
        """What a schema has checked, in classes that another process can import."""
        values = {name: one.portable(extensions) if isinstance(one, OuterTable) else one for name, one in self}
        plain: Self = type(self).__mro__[1].model_construct(self.model_fields_set, **values)  # type: ignore[attr-defined]
        plain._extensions = extensions
        return plain


def tables_of(plugin: Plugin) -> list[type[Table]]:
    defined = (one for one in vars(plugin.module("settings")).values() if isinstance(one, type))
    return [one for one in defined if issubclass(one, Table) and f"{one.__module__}.".startswith(f"{plugin.package}.")]


def _tables(extensions: Extensions) -> Iterator[tuple[Plugin, type[Table]]]:
    for plugin in (*built_in("settings"), *extensions):
        for kind in tables_of(plugin):
            if not re.fullmatch(r"(robot\.)?[a-z][\w-]*", getattr(kind, "heading", "")):
                raise InputError(f'{plugin.path}: {kind.__name__} needs a `heading`, such as "door" or "robot.arm".')
            yield plugin, kind
