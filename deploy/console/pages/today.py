"""Who is expected, waiting and inside."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import get_args

from nicegui import ui

from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, cards
from deploy.console.panels.conversation import DeskConversation, Questions
from deploy.console.parts.booking import BookingForm, booking_actions
from deploy.console.parts.check_in import CheckInForm
from deploy.console.parts.listing import search_box, tiles
from deploy.console.parts.rows import Action, Look, Row, Rows, Tone
from deploy.console.parts.scene import CameraView, RobotView
from deploy.console.parts.visits import duration, joined, show_details, when
from deploy.console.parts.why import explain_visit
from deploy.console.viewer import Viewer
from deploy.office import by_hand
from deploy.office.badges.queue import reprint
from deploy.office.settings import BadgeSettings
from deploy.office.sharing.standing import caveat
from deploy.office.today import Day, day_of
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.receiving.visits import Answer, LoggedVisit
from perception.sources.calendars.appointment import Appointment

AT_FIRST = {"inside": 60, "expected": 20, "earlier": 5}
MORE = 240
"""How many rows of each list are shown at first, and how many more at each press. The roll call grows by itself
once, so that it opens quickly and prints whole."""
Found = tuple[Day, str, datetime]
"""With why the roll call may be incomplete, and the minute, by which waits grow."""
_ANSWERS = {"coming": "Host is coming", "five minutes": "Host needs 5 minutes", "cannot come": "Host cannot come"}


class Visitors(OfficePanel[Found]):
    def build(self) -> None:
        self._most, self._more = dict(AT_FIRST), dict[str, ui.button]()
        self._is_drawn = False
        self._caveat = ui.label().classes("notice-box warning").props("role=status")
        self._caveat.visible = False
        self._figures = tiles("Expected", "Waiting", "Inside", "Signed out")
        with ui.element().classes("bar"):
            self._search = search_box("Search visitors, hosts and companies", self.reload)
            ui.button("Pre-register", icon="person_add", on_click=lambda: BookingForm(self)).props("outline")
            ui.button("Check in a visitor", icon="login", on_click=lambda: CheckInForm(self))
        with card("In the building"):
            self._inside = self._list("inside")
        with card("Expected"):
            self._expected = self._list("expected")
        with card("Last to sign out"):
            self._signed_out = Rows()
        with ui.element() as self._earlier_card, card("Not signed out on earlier days"):
            self._earlier = self._list("earlier")
        self._earlier_card.visible = False

    def _list(self, name: str) -> Rows:
        def show_more() -> None:
            self._most[name] += MORE
            self.reload()

        rows, self._more[name] = Rows(), ui.button(on_click=show_more).props("flat").classes("more")
        self._more[name].visible = False
        return rows

    def read(self) -> Found:
        words, now = self._search.value or "", self.now
        inside = self._most["inside"] + (MORE if self._is_drawn and not words else 0)
        day = day_of(self.site, now, words, inside, self._most["earlier"])
        return day, caveat(self.site), now.replace(second=0, microsecond=0)

    def draw(self, found: Found) -> None:
        (day, self._caveat.text, _), now = found, self.now
        self._caveat.visible, self._earlier_card.visible = bool(self._caveat.text), bool(day.earlier.fitting)
        totals = day.still_expected, day.waiting.total, day.waiting.total + day.met.total, day.signed_out.total
        for figure, total in zip(self._figures, totals, strict=True):
            figure.text = f"{total:,}"
        self._is_drawn = True
        none_fits = "Nobody here fits the search." * bool(self._search.value)
        inside = [self._waiting(one, now) for one in day.waiting.shown]
        inside += [self._present(one, now, "With their hosts" * bool(day.waiting.shown)) for one in day.met.shown]
        self._inside.fill(inside, none_fits or "No visitors are signed in.")
        expected = [self._due(at, one, now) for at, one in enumerate(day.expected[: self._most["expected"]])]
        self._expected.fill(expected, none_fits or "Nobody else is expected today.")
        gone = [self._gone(one, now) for one in day.signed_out.shown]
        self._signed_out.fill(gone, none_fits or "Nobody has signed out today.")
        self._earlier.fill([self._present(one, now) for one in day.earlier.shown])
        hidden = {
            "inside": day.waiting.fitting + day.met.fitting - len(inside),
            "expected": len(day.expected) - len(expected),
            "earlier": day.earlier.fitting - len(day.earlier.shown),
        }
        for name, count in hidden.items():
            self._more[name].text, self._more[name].visible = f"Show more ({count:,} not shown)", count > 0

    def _waiting(self, entry: LoggedVisit, now: datetime) -> Row:
        waited_s = now.timestamp() - entry.waiting_since.timestamp() - entry.skew_s
        is_long = waited_s >= 60 * self.site.settings.reception.staff_after_min
        tone: Tone = "bad" if entry.answer == "cannot come" else "late" if is_long else "busy"
        waited = f"Early for {entry.due:%H:%M}" if waited_s < -60 else f"Waiting {duration(waited_s)}"
        tag = _ANSWERS.get(entry.answer or "") or ("Just arrived" if -60 <= waited_s < 60 else waited)
        return self._present(entry, now, "Waiting", tag, tone)

    def _present(self, entry: LoggedVisit, now: datetime, group: str = "", tag: str = "", tone: Tone = "plain") -> Row:
        actions = [
            self._change("Check out", entry, "Checked out a visitor", lambda log: log.check_out(entry.id, self.now))
        ]
        if entry.status(now) == "in the building":
            for answer in get_args(Answer):
                give = partial(lambda answer, log: log.answer(entry.id, answer, self.now), answer)
                actions.append(self._change(_ANSWERS[answer], entry, f"Answered for a host: {answer}", give, "menu"))
            if self.site.table(BadgeSettings).printer:
                again = partial(self.act, lambda: reprint(self.site, entry.id, self.now), "The badge is being printed.")
                actions.append(Action("Print the badge again", again, "menu"))
        detail = joined(entry.company, f"for {entry.host}", f"since {when(entry.arrived, now)}", entry.desk)
        if entry.answer == "coming" and entry.answered and now - entry.answered < timedelta(minutes=10):
            tag, tone = _ANSWERS["coming"], "good"
        return Row(str(entry.id), entry.visitor, detail, (), tag, tone, [*actions, *self._about(entry)], group)

    def _gone(self, entry: LoggedVisit, now: datetime) -> Row:
        undo = self._change("Undo", entry, "Undid a sign-out", lambda log: log.undo_check_out(entry.id))
        detail = joined(entry.company, f"for {entry.host}", f"signed out at {when(entry.left, now)}")
        return Row(str(entry.id), entry.visitor, detail, actions=[undo, *self._about(entry)])

    def _due(self, place: int, one: Appointment, now: datetime) -> Row:
        is_late = not one.all_day and now - one.start >= timedelta(minutes=self.site.settings.reception.late_min)
        actions = [Action("Check in", partial(CheckInForm, self, one), "main"), *booking_actions(self, one)]
        detail = joined(one.company, f"for {one.host}", one.room)
        tag = "Any time" if one.all_day else f"{'Was due' if is_late else 'Due'} {one.start:%H:%M}"
        key = f"{place} {one.visitor} {one.start}"
        return Row(key, one.visitor, detail, (), tag, "late" if is_late else "plain", actions)

    def _about(self, entry: LoggedVisit) -> list[Action]:
        details = Action("Details", lambda: show_details(self.site, entry, self.now), "menu")
        return [details, Action("Why?", partial(explain_visit, self.viewer, entry), "menu")]

    def _change(
        self, label: str, entry: LoggedVisit, action: str, change: Callable[[VisitorLog], bool], look: Look = "button"
    ) -> Action:
        def amend() -> None:
            by_hand.amend(self.site, entry.id, change, self.viewer.user.name, action, self.now)

        return Action(label, partial(self.act, amend), look)


class _Glimpse(CameraView):
    """This page is open all day, and its camera is secondary."""

    every_s = 0.3


def build(viewer: Viewer) -> None:
    with ui.element().classes("sheet"), ui.element().classes("columns"):
        with ui.element().classes("stack"):
            Visitors(viewer)
        with ui.element("aside").classes("stack aside no-print"):
            with ui.element().classes("scene"):
                _Glimpse(viewer)
                if viewer.run.setup and viewer.run.setup.rehearsal:
                    RobotView(viewer)
            with card("Conversation", "talk"):
                DeskConversation(viewer)
            cards("desk", viewer)
            with card("Ask the robot why"):
                Questions(viewer)


PAGE = Page("/today", "Today", "today", build, 0, "receptionist", shows_the_run=True)
