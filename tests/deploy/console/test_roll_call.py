"""The roll call of a running desk, in a browser."""

import shutil
from contextlib import closing
from datetime import datetime, timedelta

from playwright.sync_api import expect

from deploy.lab.browser import Served
from deploy.office import visitor_log
from deploy.site.folder import EXAMPLE, open_site

NAMES = ["Eve Stone", "Max Frost", "Ida Snow"]


def test_a_double_click_signs_out_one_visitor_and_staff_can_undo_it(page, tmp_path):
    site = open_site(shutil.copytree(EXAMPLE, tmp_path / "site"))
    with visitor_log.opened(site) as log:
        for minutes, name in enumerate(NAMES):
            log.check_in(name, "Tom Bell", "tom", "", None, datetime.now(site.zone) - timedelta(minutes=minutes))
    with closing(Served("run", site.folder)) as served:
        page.goto(served.address)
        inside, gone = page.get_by_label("In the building"), page.get_by_label("Last to sign out")
        inside.get_by_role("button", name="Check out").first.click()
        expect(inside).not_to_contain_text("Eve Stone")
        # The second click comes when the next row has taken its place, however slow the machine.
        inside.get_by_role("button", name="Check out").first.dispatch_event("click", {"detail": 2})
        expect(gone).to_contain_text("Eve Stone")
        gone.get_by_role("button", name="Undo").dblclick()
        expect(gone).to_contain_text("Nobody has signed out")
        assert [entry.visitor for entry in visitor_log.roll_call(site)] == NAMES
