"""Topics and opening hours are changed in `site.toml`, however it is laid out, and reach a running tree."""

import re
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, time

import pytest

from behaviours.receiving.settings import Topic
from behaviours.revision import SettingsRevised
from deploy.services.revisions import Revisions
from deploy.site.editing import remove_topic, revisable, save_hours, save_topic
from deploy.site.folder import open_site
from deploy.site.template import write_site
from perception.errors import FormError, InputError
from trees.engine.engine import Engine
from trees.recording.archive import first_difference
from trees.recording.format import Header, packed, unpacked
from trees.recording.reader import Recording
from trees.recording.writer import Recorder

LAYOUTS = {
    "inline": 'reception.topics = [  # ours\n  { title = "Lift", answer = "Up." },\n]\nsafety = { opens = "07:00" }\n',
    "sub-tables": '# top\n[[reception.topics]]\ntitle = "Lift"\n[reception.topics.answer]\nen = "Left."\nde = "Da."\n'
    "\n# about safety\n[safety]\nopens = 07:00:00 # early\n",
    "windows": '\ufeff# top\r\n[[reception.topics]]\r\ntitle = "Lift"\r\nanswer = "Up."\r\n\r\n# next\r\n[office]\r\n',
    "dotted": 'safety.cool_down_s = 5\n# top\n[[reception.topics]]\ntitle = "Lift"\nanswer.en = "Left."\n# end',
}
PARKING = Topic(title='Car "park" [B]', answer={"en": "Behind\\us. # Free\n[x]", "fr": "Derrière."}, bearing_deg=-30)


def made(folder, layout):
    if layout == "usher init":
        write_site(folder)
    else:
        (folder / "site.toml").write_bytes(LAYOUTS[layout].encode())
    return open_site(folder)


def comments(site):
    return re.findall(r"(?m)(?:^|\s)(#+ [^\r\n]*)", (site.folder / "site.toml").read_text("utf-8-sig"))


@pytest.mark.parametrize("layout", [*LAYOUTS, "usher init"])
def test_edits_keep_the_comments_and_every_other_setting(tmp_path, layout):
    site = made(tmp_path, layout)
    before, mode = comments(site), (tmp_path / "site.toml").stat().st_mode
    others = [topic for topic in site.config.reception.topics if topic.title != "Lift"]
    lifts = Topic(title="Lifts", answer={"en": "Right.", "fr": "À droite."}, words=("paternoster",), button=False)
    save_topic(site, PARKING)
    save_topic(site, lifts, replacing="Lift")
    save_hours(site, time(8, 30), time(18), ["sun"])
    edited = open_site(tmp_path)
    assert {lifts.model_dump_json(), PARKING.model_dump_json()} <= {x.model_dump_json() for x in revisable(site).topics}
    assert SettingsRevised.of(edited.config).applied_to(site.config) == edited.config
    assert (edited.config.safety.opens, edited.config.safety.closed_days) == (time(8, 30), ("sun",))
    remove_topic(site, "Lifts")
    remove_topic(site, PARKING.title)
    assert list(revisable(site).topics) == others
    assert comments(site) == before
    content = (tmp_path / "site.toml").read_bytes()
    assert content.count(b"\r\n") == (content.count(b"\n") if layout == "windows" else 0)
    assert (tmp_path / "site.toml").stat().st_mode == mode


def test_a_repeated_title_a_vanished_topic_and_the_built_in_example_are_refused(tmp_path):
    site = made(tmp_path, "inline")
    with pytest.raises(FormError, match="Another topic"):
        save_topic(site, Topic(title="LIFT", answer="Up."))
    with pytest.raises(InputError, match="removed meanwhile"):
        save_topic(site, PARKING, replacing="Canteen")
    with pytest.raises(InputError, match="usher init"):
        save_topic(replace(site, state=tmp_path / "scratch"), PARKING)
    assert (tmp_path / "site.toml").read_text() == LAYOUTS["inline"]


def test_a_change_reaches_the_tree_a_replay_and_a_checkpoint_and_a_broken_file_changes_nothing(tmp_path):
    site, sunday = made(tmp_path, "sub-tables"), datetime(2027, 1, 3, 12, tzinfo=UTC)
    engine, watcher = Engine(site.config), Revisions(site)

    def news():
        watcher.look()
        return list(watcher.poll(-1.0))

    save_topic(site, Topic(title="Lift", answer={"en": "Left.", "de": "Dort links."}), replacing="Lift")
    assert len(news()) == 1
    save_hours(site, time(9), time(17), ["sun"])
    moment = engine.tick(0.0, sunday, news())
    assert {fact.value for check in moment.checks for fact in check.facts if fact.name == "desk open"} == {False}
    with closing(Recorder(tmp_path / "run.mcap", Header(site.config, engine.spec, sunday))) as recorder:
        for one in (moment, engine.tick(0.05, sunday)):
            recorder.write(one)
    with closing(Recording(tmp_path / "run.mcap")) as recording:
        assert first_difference(recording, Engine(site.config)) == (2, None)
    (fork := Engine(site.config)).restore(unpacked(packed(engine.state)))
    assert fork.desk.config.reception.topics[0].answer.versions["de"] == "Dort links."
    (tmp_path / "site.toml").write_text("[safety]\nopens = 'noon'")
    assert news() == []
    watcher.close()
