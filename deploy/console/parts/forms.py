"""Forms in a dialog. A wrong field gets its message beside it, and all that was typed stays."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

from nicegui import ui
from nicegui.elements.mixins.validation_element import ValidationElement
from nicegui.elements.mixins.value_element import ValueElement

from deploy.console.office_panel import in_words
from knowledge.storage.database import UNUSABLE
from perception.errors import FormError

E = TypeVar("E", bound=ValueElement[Any])
Values = dict[str, Any]
LONGEST = 200


class Form:
    """Its fields are made inside `with form:`, and `submit` adds its buttons."""

    def __init__(self, title: str, *, wide: bool = False) -> None:
        self._fields: dict[str, ValueElement[Any]] = {}
        self._is_saving = False
        # It must outlast whatever row or form it was opened from.
        with ui.context.client.content:
            self._dialog = ui.dialog(value=True).props("no-backdrop-dismiss transition-duration=120")
        self._dialog.props["aria-label"] = title
        self._client = self._dialog.client
        self._dialog.on("hide", self._dialog.delete)
        with self._dialog, ui.element().classes("dialog-form wide" if wide else "dialog-form") as self._card:
            ui.label(title).classes("dialog-title").props("role=heading aria-level=2")
            self._body = ui.element().classes("fields")
            self._trouble = ui.label().classes("notice-box wrong").props("role=alert")
            self._trouble.visible = False

    def __enter__(self) -> Self:
        self._body.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        self._body.__exit__(*error)

    def add(self, name: str, field: E) -> E:
        self._fields[name] = field
        if isinstance(field, ValidationElement):
            field.props("hide-bottom-space no-error-icon stack-label")
            field.on_value_change(lambda: _mark(field, None))
        return field

    def text(self, name: str, label: str, value: str = "", *, kind: str = "text", hint: str = "") -> ui.input:
        """`kind` is an HTML input's type."""
        is_secret = kind == "password"
        field = ui.input(label, value=value, password=is_secret, password_toggle_button=is_secret)
        field.props.update(type=kind, autocomplete="new-password" if is_secret else "off", autofocus=not self._fields)
        field.props["hint"] = hint or None
        return self.add(name, field)

    def lines(self, name: str, label: str, value: str = "", *, hint: str = "") -> ui.textarea:
        field = ui.textarea(label, value=value).props("autogrow")
        field.props["hint"] = hint or None
        return self.add(name, field)

    def search(self, name: str, label: str, find: Callable[[str], Sequence[str]], value: str = "") -> ui.input:
        """Free text with suggestions, which `find` looks up in a thread: a list may be too long to send whole."""
        field = self.text(name, label, value)

        async def suggest() -> None:
            typed = field.value or ""
            found = await asyncio.to_thread(find, typed[:LONGEST])
            if typed == field.value and not field.is_deleted:
                with suggestions.clear():
                    for one in () if typed in found else found:
                        with ui.element("button").props("role=option") as option:
                            ui.label(one)
                        option.on("click", lambda _, one=one: field.set_value(one))

        suggestions = ui.element().classes("suggestions").props("role=listbox aria-label=Suggestions")
        field.on_value_change(suggest)
        return field

    def drop(self, *names: str) -> None:
        for name in names:
            del self._fields[name]

    def submit(
        self,
        verb: str,
        save: Callable[[Values], Any],
        then: Callable[[Any], object],
        *,
        destroys: bool = False,
        back: str = "Cancel",
    ) -> None:
        """`save` runs in a thread, and may raise a `FormError`. `then` is given its result, as the form closes."""

        async def press() -> None:
            if self._is_saving:
                return
            self._is_saving = True
            button.props("loading")
            try:
                result = await asyncio.to_thread(
                    save, {name: "" if field.value is None else field.value for name, field in self._fields.items()}
                )
            except UNUSABLE as trouble:
                self._refuse(trouble.fields if isinstance(trouble, FormError) else {"": in_words(trouble)})
                self._is_saving = False
                button.props(remove="loading")
            else:
                if not self._client.is_deleted:
                    self._dialog.close()
                    with self._client.content:
                        then(result)

        with self._card, ui.element().classes("dialog-buttons"):
            ui.button(back, color=None, on_click=self._dialog.close).props("flat")
            button = ui.button(verb, color="negative" if destroys else "primary", on_click=press)
        self._body.on("keydown.enter", press, js_handler="(key) => key.target.matches('input') && emit()")

    def close_button(self) -> None:
        """For one that only shows something."""
        with self._card, ui.element().classes("dialog-buttons"):
            ui.button("Close", on_click=self._dialog.close)

    def _refuse(self, messages: dict[str, str]) -> None:
        if self._dialog.is_deleted:
            with self._client.content:
                ui.notify(" ".join(messages.values()), type="negative", multi_line=True)
            return
        fields = {name: field for name, field in self._fields.items() if isinstance(field, ValidationElement)}
        for name, field in fields.items():
            _mark(field, messages.get(name))
        self._trouble.text = " ".join(text for name, text in messages.items() if name not in fields)
        self._trouble.visible = bool(self._trouble.text)
        if wrong := [field for name, field in fields.items() if name in messages]:
            wrong[0].run_method("focus")


def _mark(field: ValidationElement[Any], message: str | None) -> None:
    field.props["error"], field.props["error-message"] = message is not None, message


def confirm(title: str, words: str, verb: str, change: Callable[[], Any], then: Callable[[Any], object]) -> None:
    """Ask before something that cannot be undone."""
    with Form(title) as form:
        ui.label(words)
    form.submit(verb, lambda _: change(), then, destroys=True)
