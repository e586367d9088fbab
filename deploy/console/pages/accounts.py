"""Who can log in."""

from collections.abc import Callable
from functools import partial

from nicegui import ui

from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, sheet_of
from deploy.console.parts.forms import Form, Values, confirm
from deploy.console.parts.rows import Action, Row, Rows
from deploy.office import accounts
from deploy.office.accounts import SHORTEST_PASSWORD, User

_ROLES = {
    "receptionist": "Checks visitors in and out, invites them, reads the history and stops the robot",
    "administrator": "Also exports, erases, edits the site and manages accounts",
}
_OPEN = "There are none, so whoever is at this computer is an administrator. Once you add one, everyone has to log in."


class Accounts(OfficePanel[list[User]]):
    def build(self) -> None:
        self.say_if_fixed()
        with card("Who can log in") as head:
            with head:
                ui.button("Add an account", icon="person_add", on_click=lambda: self._edit(None))
            self._rows = Rows()
        if self.run.sessions.token:
            ui.label("The staff token also logs in as an administrator.").classes("quiet")

    def read(self) -> list[User]:
        return [account.user for account in self.run.sessions.accounts.values()]

    def draw(self, found: list[User]) -> None:
        self._rows.fill(list(map(self._row, found)), _OPEN if self.run.sessions.is_open else "There are none yet.")

    def _row(self, user: User) -> Row:
        remove = partial(self._change, accounts.remove, user.name)
        ask = partial(confirm, f"Remove {user.name}?", "They are logged out at once.", "Remove", remove, self._done)
        actions = Action("Edit", partial(self._edit, user)), Action("Remove", ask, "menu")
        tone = "busy" if user.may("administrator") else "plain"
        return Row(user.name, user.name, _ROLES[user.role], (), user.role.capitalize(), tone, actions)  # type: ignore[arg-type]

    def _edit(self, user: User | None) -> None:
        def save(values: Values) -> None:
            name = user.name if user else values["name"]
            self._change(accounts.change if user else accounts.add, name, values["role"], values["password"])

        with Form(f"Edit {user.name}" if user else "Add an account") as form:
            if not user:
                form.text("name", "Name to log in with")
            role = user.role if user else "receptionist" if self.run.sessions.accounts else "administrator"
            form.add("role", ui.select({one: one.capitalize() for one in _ROLES}, label="Role", value=role))
            hint = "Leave it empty to keep the old one." if user else f"At least {SHORTEST_PASSWORD} characters."
            form.text("password", "New password" if user else "Password", kind="password", hint=hint)
        form.submit("Save", save, self._done)

    def _change(self, change: Callable[..., None], *arguments: str) -> None:
        change(self.site, *arguments, self.viewer.user, self.now)
        self.run.sessions.refresh()

    def _done(self, _: object) -> None:
        self.reload()


PAGE = Page("/accounts", "Accounts", "manage_accounts", sheet_of(Accounts), 55)
