import shutil
from contextlib import closing
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from deploy.lab.browser import chromium
from deploy.services.kiosk.worker import served
from deploy.site.folder import open_site
from deploy.site.template import write_site
from tests.deploy.services.kiosk.conftest import Desk
from tests.deploy.services.kiosk.test_browser import FITS

UNCLIPPED = """[].every.call(document.querySelectorAll("button"), function (one) {
    return one.scrollWidth <= one.clientWidth && one.scrollHeight <= one.clientHeight;
})"""


@pytest.fixture
def desk(tmp_path):
    write_site(tmp_path)
    settings = tmp_path / "site.toml"
    settings.write_text(settings.read_text().replace("# languages =", "languages ="))
    with closing((made := Desk(open_site(tmp_path))).text_desk), served(made.pages, made.listener):
        yield made


def test_each_button_of_a_language_works_in_it_and_the_next_visitor_finds_the_first(desk):
    assert desk.fetch(desk.path + "say", {"turn": -1, "text": "Français"})[0] == 204
    assert desk.run(1.0).language == "fr"
    assert "Mot de passe" in desk.say("Wi-Fi").note
    assert "Ascenseur" in desk.run(1.0).choices
    desk.say("Deutsch")
    assert "acht bis achtzehn Uhr" in desk.say("Öffnungszeiten").caption
    desk.say("Das ist alles")
    assert (desk.run(1.0).language, desk.run(0.1).choices[0]) == ("en", "Check in")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_changes_language_in_place_and_long_labels_fit(desk):
    expect.set_options(timeout=60_000)
    with chromium() as browser:
        page, errors = browser.new_page(viewport={"width": 1280, "height": 800}), []
        page.on("pageerror", errors.append)
        page.goto(desk.origin + desk.path)
        with page.expect_response("**/say"):
            page.get_by_role("button", name="Deutsch").click()
        desk.run(1.0)
        expect(page.locator("html")).to_have_attribute("lang", "de")
        expect(page.locator("footer")).to_contain_text("Weder Bild noch Ton")
        expect(page.get_by_role("button", name="Ü", exact=True)).to_be_visible()
        assert page.evaluate(FITS) and page.evaluate(UNCLIPPED)

        choices = ("Besucherparkplätze", "Meine Kontaktperson", "Gepäckaufbewahrung im Keller", "Ja")
        desk.pages.display = replace(desk.pages.display, choices=choices, wants_text=False)
        expect(page.get_by_role("button", name=choices[0])).to_be_visible()
        assert page.evaluate(FITS) and page.evaluate(UNCLIPPED)
    assert errors == []


def test_a_surname_is_read_back_with_the_title_that_was_given(desk):
    asked = desk.say("Bonjour, je suis Madame Rossi, je viens voir Jonas Müller").caption
    assert asked.startswith("J'enregistre Madame Rossi, pour voir Jonas Müller")
