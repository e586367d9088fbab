"""The shipped translations, and a site's own languages and texts."""

import pickle
from datetime import UTC, datetime

import pytest

from behaviours.config import BLANK, TreeConfig, default_phrases
from deploy.services.status.doctor import findings
from deploy.site.folder import open_site
from deploy.site.languages import SHIPPED, shipped_phrases
from perception.errors import InputError

TOPIC = """[[reception.topics]]
title = { fr = "Cantine", de = "Kantine" }
answer = { fr = "Au sous-sol.", de = "Im Keller." }
"""


@pytest.fixture
def site_of(tmp_path):
    def make(settings, **files):
        (tmp_path / "site.toml").write_text(settings)
        for code, text in files.items():
            folder = tmp_path if code == "first" else tmp_path / "languages" / code
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "phrases.toml").write_text(text)
        return open_site(tmp_path)

    return make


@pytest.mark.parametrize("code", ["de", "fr"])
def test_a_shipped_language_has_every_phrase_with_the_same_blanks_and_says_who_translated_it(code):
    english, own = default_phrases(), shipped_phrases()[code]
    assert open_site(None).phrasebook.missing(code, code) == []
    assert sorted(own.keys() - english.keys()) == []
    assert [key for key in own if set(BLANK.findall(own[key])) != set(BLANK.findall(english[key]))] == []
    assert "Model-translated" in (SHIPPED / code / "phrases.toml").read_text()


def test_no_label_means_two_things():
    meanings = {}
    for phrases in (default_phrases(), *shipped_phrases().values()):
        for key, text in phrases.items():
            if key.startswith(("choice.", "emergency_button.")):
                assert meanings.setdefault(text.casefold(), key) == key


def test_times_and_dates_are_written_in_each_languages_way(site_of):
    french = site_of('languages = ["fr", "en", "de"]', en='language.time = "h:mm a"')
    late = {code: french.config.in_language(code).phrase("visit.late", time="14:05") for code in ("fr", "en", "de")}
    assert [text.split(maxsplit=4)[-1] for text in late.values()] == ["14 h 05.", "2:05 PM.", "14:05 Uhr."]
    assert "3 février 2027 à 8 h 00" in french.phrase("message.delayed", time=datetime(2027, 2, 3, 8, tzinfo=UTC))


def test_a_further_language_is_a_folder_and_falls_back_to_the_first(site_of):
    site = site_of(f'languages = ["de", "fi"]\n{TOPIC}', fi='visit.late = "Aikasi oli {time}."')
    finnish = site.config.in_language("fi")
    assert finnish.phrase("visit.late", time="9:30") == "Aikasi oli 9.30."
    assert (finnish.phrase("greeting.goodbye"), finnish.phrase("kiosk.language")) == ("Auf Wiedersehen.", "fi")
    assert finnish.local(site.config.reception.topics[0].answer) == "Im Keller."
    fault, note = (finding for finding in findings(site) if finding.subject == "Finnish")
    assert not fault.ok and "greeting.goodbye" in fault.text and "visit.late" not in fault.text
    assert "message.arrived" not in fault.text and '"Cantine"' in note.text


def test_a_rewording_holds_for_its_own_language_and_the_doctor_names_the_others(site_of):
    site = site_of(
        'languages = ["de", "en", "fr"]', first='greeting.goodbye = "Servus."', fr='greeting.goodbye = "Salut."'
    )
    said = [site.config.in_language(code).phrase("greeting.goodbye") for code in site.config.spoken]
    assert said == ["Servus.", "Goodbye.", "Salut."]
    assert [one.subject for one in findings(site) if "greeting.goodbye" in one.text] == ["English"]


def test_translated_texts_reach_a_recording_a_worker_and_a_scenario(site_of, tmp_path):
    site = site_of(f'languages = ["fr", "de"]\n{TOPIC}')
    recorded = TreeConfig.model_validate_json(site.config.model_dump_json())
    for config in (recorded, pickle.loads(pickle.dumps(site)).config, site.overridden({"seed": 1}, tmp_path).config):
        assert config.in_language("de").local(config.reception.topics[0].title) == "Kantine"


@pytest.mark.parametrize("code", ["es", "en"])
def test_a_released_site_keeps_its_own_translation(site_of, code):
    site = site_of(f'speech.language = "{code}"', first='greeting.goodbye = "Adiós."')
    assert (site.config.languages, site.phrase("greeting.goodbye")) == ((), "Adiós.")
    assert site.phrase("visit.checked_in") == default_phrases()["visit.checked_in"]


@pytest.mark.parametrize(
    ("settings", "files", "told"),
    [
        ('languages = ["en", "ge"]', {}, r'line 1: languages\[2\] names "ge".*from en, de, fr'),
        ('languages = ["DE"]', {}, 'did you mean "de"'),
        ('languages = ["de", "de"]', {}, "listed twice"),
        ('languages = "de"', {}, "must be a list"),
        (TOPIC.replace('de = "Im', 'deu = "Im'), {}, r'line 3: reception.topics\[1\].answer names "deu"'),
        (TOPIC.replace("Im Keller.", ""), {}, "answer is wrong.*at least 1 character"),
        ('office.notes.Door = { xx = "1234" }', {}, 'office.notes.Door names "xx"'),
        ("", {"spanish": ""}, "spanish: name this folder by its language's code"),
        ("", {"de": 'visit.late = "Um {zeit}."'}, r"de/phrases.toml, line 1: visit.late has no blank \{zeit\}"),
        ("", {"de": 'language.time = "d MMMM"'}, "language.time is no pattern"),
    ],
)
def test_a_mistake_is_refused_with_its_place(site_of, settings, files, told):
    with pytest.raises(InputError, match=told):
        site_of(settings, **files)
