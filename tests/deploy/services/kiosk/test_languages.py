import pytest

from tests.deploy.services.kiosk.conftest import AGREEMENT, LANGUAGES


@pytest.fixture
def desk(desk_with):
    return desk_with(LANGUAGES)


def test_each_button_of_a_language_works_in_it_and_the_next_visitor_finds_the_first(desk):
    assert desk.fetch(desk.path + "say", {"turn": -1, "text": "Français"})[0] == 204
    assert desk.run(1.0).language == "fr"
    assert "Mot de passe" in desk.say("Wi-Fi").note
    assert "Ascenseur" in desk.run(1.0).choices
    desk.say("Deutsch")
    assert "acht bis achtzehn Uhr" in desk.say("Öffnungszeiten").caption
    desk.say("Das ist alles")
    assert (desk.run(1.0).language, desk.run(0.1).choices[0]) == ("en", "Check in")


def test_a_surname_is_read_back_with_the_title_that_was_given(desk):
    asked = desk.say("Bonjour, je suis Madame Rossi, je viens voir Jonas Müller").caption
    assert asked.startswith("J'enregistre Madame Rossi, pour voir Jonas Müller")


def test_the_words_on_the_agreements_buttons_can_be_said(desk_with):
    desk = desk_with(LANGUAGES, AGREEMENT)
    for words, logged in (("Ich stimme nicht zu.", 0), ("Je n'accepte pas.", 0), ("j'accepte.", 1)):
        desk.to_read_back()
        desk.press("Yes")
        desk.text_desk.say(words)
        assert (desk.display.document, len(desk.logged)) == (None, logged)
        desk.say("Cancel")
