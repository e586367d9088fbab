"""An evacuation at two desks that share their log through a real PostgreSQL."""

from datetime import datetime

from typer.testing import CliRunner

from behaviours.emergency.evacuation import EVACUATION
from behaviours.emergency.reports import EndEvacuation, Evacuate
from deploy.cli.commands.evacuate import app
from deploy.office import visitor_log
from deploy.office.evacuation.page import RollCallPages
from deploy.office.sharing import session
from knowledge.emergency.roll_call import RollCall


def is_evacuating(desk):
    return EVACUATION.name in desk.engine.state.board


def shown(site):
    return RollCallPages(site, lambda: datetime.now(site.zone)).read("kim")


def test_it_begins_at_one_door_is_ticked_off_and_ended_at_the_other_and_is_sent_once(
    site_at, url, open_desk, mail, until
):
    office = f'mail = "{mail.address}"\nwardens = ["kim@example.com"]'
    sites = [site_at(name, url, office) for name in ("front", "side")]
    front, side = map(open_desk, sites)
    with visitor_log.opened(sites[1]) as log:
        eve = log.check_in("Eve Stone", "Tom Bell", "tom", "", None, side.setup.now(side.t), desk="side")
    front.lobby.inputs.append(Evacuate(by="ida"))
    until(lambda: mail.to("kim@example.com") and shown(sites[0]).get("missing") == 1, front)
    until(lambda: is_evacuating(side), side)
    with visitor_log.opened(sites[1]) as log:
        assert RollCall(log).mark(shown(sites[1])["evacuation"], eve.uid, side.setup.now(side.t), "kim", safe=True)
    until(lambda: shown(sites[0])["missing"] == 0, front)
    side.lobby.inputs.append(EndEvacuation("max"))
    until(lambda: not is_evacuating(side), side)
    until(lambda: not is_evacuating(front), front)
    assert len(mail.to("kim@example.com")) == 1


def test_the_command_reaches_the_other_desks_from_one_that_is_not_running(site_at, url):
    front, side = site_at("front", url), site_at("side", url)
    assert "incomplete" not in CliRunner().invoke(app, [str(front.folder)], catch_exceptions=False).stdout
    session.refresh(side)
    assert "Evacuation of" in shown(side)["heading"]


def test_without_its_server_a_desk_evacuates_and_says_that_the_list_may_be_incomplete(
    site_at, mail, tmp_path, monkeypatch
):
    monkeypatch.setattr("deploy.office.dispatcher.CLOSING_S", 90.0)
    office = f'mail = "{mail.address}"\nwardens = ["kim@example.com"]'
    site = site_at("front", f"postgresql:///usher?host={tmp_path}", office)
    said = CliRunner().invoke(app, [str(site.folder)], catch_exceptions=False).stdout
    assert "An evacuation has begun" in said and "Other desks may not have heard" in said
    assert "incomplete" in shown(site)["warning"] and "incomplete" in mail.to("kim@example.com")[0].get_content()
