"""Changing topics and opening hours in `site.toml`. Its comments, and all else in it, stay as they are."""

import os
import re
import threading
import tomllib
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from datetime import time
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable, Item

from behaviours.config import TreeConfig
from behaviours.languages.texts import versions_of
from behaviours.receiving.settings import Topic
from behaviours.revision import SettingsRevised
from behaviours.safety.settings import Day
from deploy.site.folder import Site
from deploy.site.toml import read_toml, take_format, upgraded_settings, validate
from perception.errors import FormError, InputError
from perception.text import fold

_GONE = "this heading is being removed"
_one_at_a_time = threading.RLock()


def why_fixed(site: Site) -> str:
    """Empty if the site's files may be changed."""
    advice = "A demo and the built-in example keep no changes. Make a site of your own with: usher init"
    return "" if site.state == site.folder else advice


def revisable(site: Site) -> SettingsRevised:
    """As the file has them now."""
    path = site.folder / "site.toml"
    return _revisable_in(read_toml(path), path)


def _revisable_in(tables: dict[str, Any], path: Path) -> SettingsRevised:
    tables = upgraded_settings(tables, take_format(tables, path), path)
    wanted: dict[str, Any] = {name: tables[name] for name in ("reception", "safety") if name in tables}
    return SettingsRevised.of(validate(TreeConfig, wanted, path, secrets=True))


def save_topic(site: Site, topic: Topic, replacing: str | None = None) -> None:
    """Add it, or put it in the place of the topic with that title."""
    with _one_at_a_time:
        topics = list(revisable(site).topics)
        place = len(topics) if replacing is None else _place_of(replacing, topics)
        if any(_titles(topic) & _titles(other) for at, other in enumerate(topics) if at != place):
            raise FormError({"title": "Another topic has this title."})
        fields = topic.model_dump(mode="json", exclude_defaults=True)
        before = topic if replacing is None else topics[place]

        def change(document: tomlkit.TOMLDocument) -> str:
            if replacing is None:
                return _with_topic(document, fields)
            _set(document["reception"]["topics"][place], fields, Topic.model_fields)
            notes = document.get("office", {}).get("notes", {})
            for title in (before.title, *versions_of(before.title).values()):
                if title in notes and title not in (topic.title, *versions_of(topic.title).values()):
                    notes[str(topic.title)] = notes.pop(str(title))
            return document.as_string()

        topics[place : place + 1] = [topic]
        _rewrite(site, change, lambda found: _dumped(found.topics) == _dumped(topics))


def remove_topic(site: Site, title: str) -> None:
    with _one_at_a_time:
        topics = list(revisable(site).topics)
        del topics[place := _place_of(title, topics)]

        def change(document: tomlkit.TOMLDocument) -> str:
            written: Any = document["reception"]["topics"]
            if isinstance(written, Array):
                del written[place]
            else:
                # tomlkit cannot delete one of several tables that have others between them.
                _set(written[place], {}, Topic.model_fields)
                written[place].comment(_GONE)
            return re.sub(rf".*{_GONE}\n?", "", document.as_string())

        _rewrite(site, change, lambda found: _dumped(found.topics) == _dumped(topics))


def save_hours(site: Site, opens: time, closes: time, closed_days: Sequence[Day]) -> None:
    fields = {"opens": f"{opens:%H:%M}", "closes": f"{closes:%H:%M}", "closed_days": list(closed_days)}
    wanted = opens, closes, tuple(closed_days)
    _rewrite(
        site,
        lambda document: _with_settings(document, "safety", fields),
        lambda found: (found.opens, found.closes, found.closed_days) == wanted,
    )


def _titles(topic: Topic) -> set[str]:
    return {fold(text) or text for text in (topic.title, *versions_of(topic.title).values())}


def _dumped(topics: Sequence[Topic]) -> list[dict[str, Any]]:
    return [topic.model_dump() for topic in topics]


def _place_of(title: str, topics: Sequence[Topic]) -> int:
    if title not in (titles := [topic.title for topic in topics]):
        raise InputError(f'The topic "{title}" has been renamed or removed meanwhile.')
    return titles.index(title)


def _with_topic(document: tomlkit.TOMLDocument, fields: Mapping[str, Any]) -> str:
    reception = document.get("reception", {})
    if isinstance(reception, InlineTable) and "topics" not in reception:
        reception["topics"] = tomlkit.array()
    if isinstance(written := reception.get("topics"), Array):
        written.append(inline(fields))
        return document.as_string()
    return _with_table(document, "[[reception.topics]]", fields)


def _with_settings(document: tomlkit.TOMLDocument, heading: str, fields: Mapping[str, Any]) -> str:
    if heading not in document:
        return _with_table(document, f"[{heading}]", fields)
    _set(document[heading], fields, fields)
    return document.as_string()


def _with_table(document: tomlkit.TOMLDocument, heading: str, fields: Mapping[str, Any]) -> str:
    """At the end. tomlkit would put it among its siblings, where it can part a comment from what that is about."""
    lines = "".join(f"{name} = {inline(value).as_string()}\n" for name, value in fields.items())
    return f"{document.as_string().rstrip()}\n\n{heading}\n{lines}".lstrip()


def _set(table: MutableMapping[str, Any], fields: Mapping[str, Any], names: Mapping[str, object]) -> None:
    """Give the table these `names` as `fields` has them. Only what differs is touched."""
    for name in names:
        old, new = table.get(name), fields.get(name)
        if isinstance(old, MutableMapping) and isinstance(new, dict) and list(old) == list(new):
            _set(old, new, new)
        elif old != new:
            if new is None or isinstance(old, Mapping):
                del table[name]
            if new is not None:
                table[name] = inline(new)


def inline(value: Any) -> Item:
    """Left to itself, tomlkit gives each table a heading."""
    if isinstance(value, dict):
        (table := tomlkit.inline_table()).update({key: inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        (array := tomlkit.array()).extend(map(inline, value))
        return array
    plain: Item = tomlkit.item(value)
    return plain


def _rewrite(
    site: Site, change: Callable[[tomlkit.TOMLDocument], str], is_meant: Callable[[SettingsRevised], bool]
) -> None:
    """The file is replaced only by one that reads back as it was meant."""
    if reason := why_fixed(site):
        raise InputError(reason)
    path = site.folder / "site.toml"
    with _one_at_a_time:
        revisable(site)
        old = path.read_bytes().decode("utf-8")
        plain = old.removeprefix("\ufeff").replace("\r\n", "\n")
        new = _with_comments_of(plain, change(tomlkit.parse(plain)))
        try:
            is_sound = is_meant(_revisable_in(tomllib.loads(new), path))
        except tomllib.TOMLDecodeError:
            is_sound = False
        if not is_sound:
            raise InputError(f"{path}: its layout does not allow this change from here; make it in the file.")
        mark, ending = "\ufeff" * old.startswith("\ufeff"), "\r\n" if "\r\n" in old else "\n"
        replace_file(path, (mark + new.replace("\n", ending)).encode())


def _with_comments_of(old: str, new: str) -> str:
    """To tomlkit, the comments above a heading belong to the table before it, and go when that does."""
    before, after, lines = old.split("\n"), new.split("\n"), []
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        lines += after[new_start:new_end]
        comments = (line for line in before[start:end] if line.lstrip().startswith("#"))
        lines += [
            line for line in comments if after.count(line) < before.count(line) and line not in after[new_start:new_end]
        ]
    return "\n".join(lines)


def replace_file(path: Path, content: bytes) -> None:
    """Wholly or not at all, with its permissions, and through any link."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.new")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(f"{path}: it cannot be written: {error.strerror}.") from error
