"""The tick's side of the console, with the other process played by the test."""

import pickle
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from behaviours.commands.base import GoalHandle, Start
from behaviours.commands.office import Alert, CheckedOut, HostReplied, OfficeTrouble
from behaviours.perceiving.robot import StaffStop
from deploy.console.feed import WATCHED, Boards, Dismiss, Serving, Undismissed
from deploy.console.service import Console
from deploy.office import visitor_log
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from deploy.site.folder import open_site
from trees.engine.engine import Engine
from trees.engine.interventions import Force, Pause
from trees.engine.moment import Moment

NOW = datetime(2027, 1, 4, 9, tzinfo=UTC)


@pytest.fixture
def start(monkeypatch, tmp_path):
    def start(debuggable, *messages, began=NOW):
        site = replace(open_site(None), state=tmp_path)
        engine, sent, waiting = Engine(site.config), [], [Serving("here"), *messages]
        link = SimpleNamespace(send=sent.append, heard_at=1e18, receive=lambda: [waiting.pop(0) for _ in waiting[:]])
        monkeypatch.setattr(
            "deploy.console.service.Worker",
            lambda *_: SimpleNamespace(channel=link, alive=True, stop=lambda grace_s: None),
        )
        service = Console(Setup(site, engine.spec, Clock(), began, debuggable=debuggable))
        service.meet(SimpleNamespace(engine=engine))
        return service, engine, sent

    return start


def test_without_the_debug_switch_only_ordinary_inputs_get_through(start):
    orders = Pause(), Force(40, "S"), StaffStop()
    assert list(start(False, *orders)[0].poll(0.0)) == [StaffStop()]
    assert list(start(True, *orders)[0].poll(0.0)) == list(orders)


def test_every_moment_is_sent_only_while_a_browser_keeps_up_and_each_arrives_whole(start):
    service, engine, sent = start(True, WATCHED)
    moments = []
    for tick in range(200):
        list(service.poll(tick / 20))
        moments.append(engine.tick(tick / 20, NOW, [StaffStop()] * (tick == 150)))
        service.follow(moments[-1])
    boards = Boards()
    arrived = [boards.filled(pickle.loads(pickle.dumps(message))) for message in sent if isinstance(message, Moment)]
    assert [moment.tick for moment in arrived[:60]] == list(range(60))
    assert len(arrived) < 75
    assert 150 in [moment.tick for moment in arrived]
    assert all((moment, moment.after) == (moments[moment.tick], moments[moment.tick].after) for moment in arrived)


def test_a_restarted_console_is_sent_the_alerts_that_nobody_dismissed(start):
    service, engine, sent = start(True)
    list(service.poll(0.0))
    alerts = Alert("Delivery", "A parcel."), Alert("Help", "At the desk."), Alert("Blow", "Come.", urgent=True)
    service.follow(replace(engine.tick(0.0, NOW, []), orders=tuple(Start(*order) for order in enumerate(alerts))))
    shown = [message for message in sent if isinstance(message, Undismissed)][-1].alerts
    service.notice(Dismiss(shown[1]))
    list(service.lost())
    sent.clear()
    service.notice(Serving("here"))
    assert [alert.title for message in sent for alert in message.alerts] == ["Blow", "Delivery"]


def test_an_alert_that_nobody_dismissed_outlasts_the_desk_and_keeps_its_time(start):
    service, engine, sent = start(True)
    alerts = Alert("Delivery", "A parcel."), Alert("Blow", "Come.", urgent=True)
    service.follow(replace(engine.tick(5.0, NOW, []), orders=tuple(Start(*order) for order in enumerate(alerts))))
    service.notice(Dismiss(sent[-1].alerts[1]))
    service.close()
    service, _, sent = start(True, began=NOW + timedelta(seconds=60))
    list(service.poll(0.0))
    assert [(alert.title, alert.urgent, alert.t) for alert in sent[0].alerts] == [("Blow", True, -55.0)]


class Desk:
    """One run of the console's service, whose tree is played by the test."""

    def __init__(self, start):
        self.service, engine, self._sent = start(True)
        self._moment = engine.tick(0.0, NOW, [])
        list(self.service.poll(0.0))

    def tick(self, *alerts, inputs=(), held=False, t=1.0):
        after = replace(self._moment.after, held={7: GoalHandle(0, "notifier", (), 0.0)} if held else {})
        orders = tuple(Start(*order) for order in enumerate(alerts))
        self.service.follow(replace(self._moment, t=t, inputs=inputs, orders=orders, after=after))
        return [alert.title for alert in self.shown]

    @property
    def shown(self):
        return [message for message in self._sent if isinstance(message, Undismissed)][-1].alerts


STALE = Alert("Office", "The calendar is stale.", subject="The calendar is stale.", once=True)


@pytest.mark.parametrize(
    ("alert", "while_it_lasts", "once_over"),
    [
        (STALE, {"inputs": (OfficeTrouble(STALE.text),)}, {"inputs": (OfficeTrouble(),)}),
        (Alert("Battery", "Plug it in."), {"held": True}, {}),
        (Alert("Waiting", "For Tom.", visits=(4,), confirm=True), {}, {"inputs": (CheckedOut(4),)}),
    ],
)
def test_a_dismissal_outlasts_restarts_for_as_long_as_its_cause_does(start, alert, while_it_lasts, once_over):
    desk = Desk(start)
    assert desk.tick(alert, **while_it_lasts) == [alert.title]
    desk.service.notice(Dismiss(desk.shown[0]))
    for _ in range(2):
        desk.service.close()
        desk = Desk(start)
        assert desk.tick(inputs=(OfficeTrouble(),)) == desk.tick(alert, **while_it_lasts) == []
    desk.tick(**once_over)
    desk.service.close()
    assert Desk(start).tick(alert, **while_it_lasts) == [alert.title]


def test_a_dismissal_never_hides_an_urgent_alert_or_a_trouble_that_begins_later(start):
    desk, blow = Desk(start), Alert("Blow", "Come.", urgent=True)
    desk.tick(blow, STALE, held=True)
    for alert in desk.shown:
        desk.service.notice(Dismiss(alert))
    desk.service.close()
    desk = Desk(start)
    assert desk.tick(blow) == ["Blow"]
    assert desk.tick(STALE, t=600.0) == ["Blow", "Office"]


def test_an_alert_goes_with_the_last_of_its_visitors_also_if_they_left_while_the_desk_was_off(start, tmp_path):
    site, desk = replace(open_site(None), state=tmp_path), Desk(start)
    with visitor_log.opened(site) as log:
        ana, bo, cy, di = (log.check_in(name, "Tom", "tom", "", None, NOW).id for name in ("Ana", "Bo", "Cy", "Di"))
    desk.tick(Alert("Two", "", visits=(ana, bo)), Alert("Cy", "", visits=(cy,)), Alert("Di", "", visits=(di,)))
    assert desk.tick(inputs=(CheckedOut(ana), HostReplied(bo, "five minutes"))) == ["Di", "Cy", "Two"]
    assert desk.tick(inputs=(HostReplied(bo, "coming"),)) == ["Di", "Cy"]
    desk.service.close()
    visitor_log.check_out(site, cy, NOW)
    assert Desk(start).tick() == ["Di"]
