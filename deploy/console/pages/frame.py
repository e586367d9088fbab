"""What surrounds every page: the menu, the robot's status, Stop and the alerts."""

from collections.abc import Callable, Sequence

from nicegui import html, ui

from deploy.console.pages.page import Page
from deploy.console.panels import placed_on
from deploy.console.parts.forms import Form, Values
from deploy.console.parts.safety import Alerts, Standing, StopButton
from deploy.console.parts.time_controls import Caption
from deploy.console.viewer import Viewer
from deploy.office import accounts

_TOGGLE_MENU = "() => document.body.classList.toggle('menu-open')"
_CLOSE_MENU = "() => document.body.classList.remove('menu-open')"


class Frame:
    """It stays while the pages inside it change, so that Stop works throughout."""

    def __init__(self, viewer: Viewer, pages: Sequence[Page]) -> None:
        self._viewer, self._links, run = viewer, dict[Page, ui.link](), viewer.run
        if len(pages) > 1:
            self._menu(pages)
        with ui.element().classes("shell"):
            with ui.element("header").classes("masthead"):
                if self._links:
                    toggle = html.button("menu").classes("tool menu-button").props("aria-label=Menu")
                    toggle.on("click", js_handler=_TOGGLE_MENU)
                self._title = ui.label().classes("page-title").props("role=heading aria-level=1")
                if run.config:
                    Standing(viewer)
                for kind in placed_on("masthead", viewer):
                    kind(viewer)
                if run.setup:
                    StopButton(viewer)
            for kind in placed_on("banner", viewer):
                kind(viewer)
            if run.config:
                # Below the stop button, which must not move just when it is wanted.
                Alerts(viewer)
                Caption(viewer)
            self._lasting = list(viewer.panels)
            ui.sub_pages({page.path: self._builder(page) for page in pages}).classes("page")

    def _menu(self, pages: Sequence[Page]) -> None:
        with ui.element().classes("menu").on("click", js_handler=_CLOSE_MENU), ui.element().classes("drawer"):
            with ui.element().classes("brand"):
                ui.label("U").classes("logo").props("aria-hidden=true")
                ui.label(self._viewer.run.title).classes("words")
            with ui.element("nav"):
                for before, page in zip((pages[0], *pages), pages, strict=False):
                    if page.role != before.role:
                        ui.label("Administration").classes("group words")
                    with ui.link(target=page.path) as self._links[page]:
                        ui.icon(page.icon)
                        ui.label(page.title).classes("words")
                    self._links[page].props["title"] = self._links[page].props["aria-label"] = page.title
                with ui.link(target="/manual/", new_tab=True).props("title=Manual aria-label=Manual"):
                    ui.icon("menu_book")
                    ui.label("Manual").classes("words")
            if not self._viewer.run.sessions.is_open:
                self._user()

    def _user(self) -> None:
        user, run = self._viewer.user, self._viewer.run
        with ui.element("form").classes("user").props("method=post action=/logout"):
            with ui.element("button").props("type=button") as own:
                ui.icon("account_circle")
                ui.label(user.name if user.name in run.sessions.accounts else "Staff token").classes("words")
            if user.name in run.sessions.accounts:
                own.props["title"] = own.props["aria-label"] = f"{user.name}: change your password"
                own.on("click", self._change_password)
            else:
                own.props("disabled")
            with ui.element("button").props('aria-label="Log out" title="Log out"'):
                ui.icon("logout")
                ui.label("Log out").classes("words")

    def _change_password(self) -> None:
        user, run = self._viewer.user, self._viewer.run

        def save(values: Values) -> None:
            assert run.setup
            now = run.setup.now(run.setup.clock())
            accounts.change_own_password(run.setup.site, user, values["old"], values["password"], now)
            run.sessions.refresh()

        with Form("Change your password") as form:
            form.text("old", "Present password", kind="password").props("autocomplete=current-password")
            form.text("password", "New password", kind="password", hint="You then log in again, on every device.")
        form.submit("Change", save, lambda _: None)

    def _builder(self, page: Page) -> Callable[[], None]:
        def build() -> None:
            viewer, content = self._viewer, ui.context.client.content
            for dialog in [one for one in content.client.layout.descendants() if isinstance(one, ui.dialog)]:
                dialog.close()
            viewer.turn_page(self._lasting, reloads=page.shows_the_run)
            name = page.title.lower().replace(" ", "-")
            content.classes(replace=f"nicegui-content on-{name}" + " fills-window" * page.fills_window)
            self._title.text = page.title if self._links else viewer.run.title
            for one, link in self._links.items():
                link.props["aria-current"] = "page" if one is page else "false"
            page.build(viewer)

        return build
