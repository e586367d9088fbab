import json
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from behaviours.commands.office import CallTheRoll, CheckIn, CloseTheRoll
from behaviours.emergency.evacuation import EVACUATION
from deploy.cli.commands.evacuate import app
from deploy.office import visitor_log
from deploy.office.erasure.steps import erase
from deploy.office.evacuation.orders import Evacuations
from deploy.office.handlers import CommandRefusedError, Handlers
from knowledge.emergency.roll_call import RollCall
from knowledge.receiving.directory import Match
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.storage.tables import audit, evacuations, roll_marks

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)


def evacuate(site, *options):
    result = CliRunner().invoke(app, [str(site.folder), "--json", *options], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def order(site, command, now):
    with closing(VisitorLog(site.database, site.zone)) as log:
        return Evacuations(site, log).carry_out(command, now)


def check_in(site, name, when, left=None):
    with visitor_log.opened(site) as log:
        entry = log.check_in(name, "Tom Bell", "tom", "", None, when)
        if left:
            log.check_out(entry.id, left)
    return entry


def roll(site):
    with visitor_log.opened(site) as log:
        return {one.visit.visitor: one for one in RollCall(log).roll(RollCall(log).latest())}


def noon(site):
    return datetime(2027, 3, 2, 12, tzinfo=site.zone)


def test_the_command_closes_a_running_desk_and_the_wardens_get_the_roll_call_once(site_with, open_desk, mail, until):
    site = site_with(f"""mail = "{mail.address}"
        staff = ["office@example.com"]
        wardens = ["kim@example.com", "lee@example.com"]
        reply_url = "http://127.0.0.1:8471" """)
    check_in(site, "Ida {site} Snow", datetime.now(site.zone))
    desk = open_desk(site)
    with site.occupied():
        assert evacuate(site)[1]["visitor"] == "Ida {site} Snow"
        assert not evacuate(site, "--drill")[0]["changed"]
    until(lambda: mail.to("kim@example.com") and mail.to("lee@example.com"), desk)
    desk.say("Ana Ruiz, to see Tom Bell")
    desk.say("Yes")
    desk.close()

    desk = open_desk(site)
    desk.tick(2)
    assert EVACUATION.name in desk.engine.state.board
    (letter,) = mail.to("lee@example.com")
    assert letter["Subject"].startswith("EVACUATION") and len(visitor_log.roll_call(site)) == 1
    assert all(part in letter.get_content() for part in ("8471/roll-call/", "/2", "Ida {site} Snow"))
    assert not [subject for subject in mail.subjects("office@example.com") if "roll call" in subject]
    evacuate(site, "--end")
    desk.tick(2)
    assert EVACUATION.name not in desk.engine.state.board
    with visitor_log.opened(site) as log:
        began, ended = log.database.execute(select(audit).order_by(audit.c.at))
    assert "command line" in began.who and ended.detail == "1 of 1 not ticked off"


def test_with_no_desk_running_and_no_warden_named_the_command_itself_writes_to_staff(site_with, mail, monkeypatch):
    monkeypatch.setattr("deploy.office.dispatcher.CLOSING_S", 90.0)
    site = site_with(f'mail = "{mail.address}"\nstaff = ["office@example.com"]')
    evacuate(site, "--drill")
    evacuate(site)
    assert [subject.split()[0] for subject in mail.subjects("office@example.com")] == ["DRILL", "EVACUATION"]


def test_a_check_in_by_hand_is_refused_and_a_message_that_has_not_gone_by_the_end_never_does(site_with):
    site = site_with('wardens = ["kim@example.com"]')
    order(site, CallTheRoll(), noon(site))
    with closing(VisitorLog(site.database, site.zone)) as log:
        with pytest.raises(CommandRefusedError, match="evacuation"):
            Handlers(site, log, lambda: None).carry_out(CheckIn(Match("Eve Stone", "Tom Bell", "tom", "")), noon(site))
        assert len(log.outbox.pending()) == 1
        order(site, CloseTheRoll(), noon(site))
        assert not log.outbox.pending() and not log.entries()


def test_a_long_list_is_cut_to_what_a_chat_service_takes_and_the_link_stays(site_with):
    site = site_with('wardens = ["kim@example.com", "tgram://123456789:abcdefg/42"]\nreply_url = "http://127.0.0.1"')
    with visitor_log.opened(site) as log:
        for number in range(200):
            log.check_in(f"Guest {number}", "Tom Bell", "tom", "", None, noon(site))
    order(site, CallTheRoll(), noon(site))
    with visitor_log.opened(site) as log:
        mailed, chatted = (message.text for message in log.outbox.pending())
    assert mailed.count("Guest") == 200 and 3500 < len(chatted) <= 4096
    assert "/roll-call/" in chatted and ": 200\n" in chatted and chatted.endswith("...")


def test_the_list_holds_whoever_was_inside_at_the_start_whenever_the_log_hears_of_them(site_with):
    site = site_with()
    start = noon(site)
    check_in(site, "Gone Before", start - 9 * MINUTE, left=start - MINUTE)
    check_in(site, "Yesterday", start - DAY)
    check_in(site, "Left During", start - 9 * MINUTE, left=start + MINUTE)
    order(site, CallTheRoll(), start)
    check_in(site, "Heard Of Late", start - 2 * MINUTE, left=start + 60 * MINUTE)
    check_in(site, "Let In Offline", start + 2 * MINUTE)
    order(site, CloseTheRoll(), start + 10 * MINUTE)
    check_in(site, "Came Afterwards", start + 11 * MINUTE)
    assert [(name, one.counted, one.late, one.left_during, one.tick) for name, one in roll(site).items()] == [
        ("Heard Of Late", True, False, False, None),
        ("Left During", True, False, True, None),
        ("Let In Offline", True, True, False, None),
        ("Yesterday", False, False, False, None),
    ]


def test_two_desks_that_each_began_one_share_their_ticks_and_end_together(site_with):
    site = site_with()
    start = noon(site)
    eve = check_in(site, "Eve Stone", start - MINUTE)
    order(site, CallTheRoll(), start)
    with visitor_log.opened(site) as log:
        roll_call = RollCall(log)
        (own,) = roll_call.under_way().keys
        assert roll_call.mark(own, eve.uid, start + MINUTE, "kim", safe=True)
        log.database.execute(evacuations.insert().values(id="other", began=start.timestamp() - 5, secret="theirs"))
    assert roll(site)["Eve Stone"].tick.who == "kim"
    order(site, CloseTheRoll(), start + 5 * MINUTE)
    assert roll(site)["Eve Stone"].tick.who == "kim"
    with visitor_log.opened(site) as log:
        roll_call = RollCall(log)
        assert not roll_call.under_way() and not roll_call.mark(own, eve.uid, start + 6 * MINUTE, "lee", safe=False)
        assert roll_call.opens("theirs", start + 30 * MINUTE) and not roll_call.opens("theirs", start + DAY)
        assert not roll_call.opens("", start) and not roll_call.opens("thé", start)


def test_the_ticks_of_a_drill_do_not_count_once_it_is_real(site_with):
    site = site_with()
    start = noon(site)
    eve = check_in(site, "Eve Stone", start - MINUTE)
    order(site, CallTheRoll(drill=True), start)
    with visitor_log.opened(site) as log:
        (drill,) = RollCall(log).under_way().keys
        RollCall(log).mark(drill, eve.uid, start, "kim", safe=True)
    assert order(site, CallTheRoll(), start + MINUTE)
    with visitor_log.opened(site) as log:
        assert not RollCall(log).mark(drill, eve.uid, start + 2 * MINUTE, "a phone that was offline", safe=True)
    assert roll(site)["Eve Stone"].tick is None


def test_an_erased_visitor_leaves_no_tick_and_no_name_in_the_wardens_message(site_with):
    site = site_with('wardens = ["kim@example.com"]')
    start = noon(site)
    entries = [check_in(site, name, start - MINUTE) for name in ("Eve Stone", "Max Frost")]
    order(site, CallTheRoll(), start)
    with visitor_log.opened(site) as log:
        for entry in entries:
            RollCall(log).mark(RollCall(log).under_way().keys[0], entry.uid, start, "kim", safe=True)
    erase(site, "Eve Stone", start.date())
    with visitor_log.opened(site) as log:
        assert log.database.scalars(select(roll_marks.c.visit)).all() == [entries[1].uid]
        assert ["Stone" in one.text or "Max Frost" not in one.text for one in log.outbox.pending()] == [False]
