"""What was stored outlives changes to the code. These tests make their own older files; see also test_released.py."""

import json
import re
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from mcap.reader import make_reader
from mcap.writer import Writer
from typer.testing import CliRunner

from behaviours import config
from behaviours.helping.things import TAUGHT
from behaviours.perceiving.robot import STOPPED
from deploy import cli
from deploy.runtime.storing import UNREAD, learned
from deploy.scenarios.script import input_from
from deploy.site import phrases
from deploy.site.folder import open_site
from deploy.site.template import write_site
from knowledge.explanations.answers import NO_FORK
from knowledge.reasons.records import Change
from knowledge.storage import formats
from knowledge.storage.database import connect, transaction
from knowledge.storage.formats import FORMAT, Convert, Drop, Rename, upgraded
from knowledge.storage.kept import keep, recall
from perception.errors import InputError
from perception.percepts.base import Input
from perception.percepts.people import Engagement, People
from tests.rig import Rig, person
from tests.stored import places
from trees.engine.engine import Engine
from trees.engine.forking import diverge
from trees.recording.archive import Archive
from trees.recording.format import left_out
from trees.recording.reader import Recording

LISTS = sorted(Path(__file__).parent.glob("format-*.txt"))
WHAT_ELSE = "What would have made you not greet me?"
STAPLER = {"name": "stapler", "colour": "#2040c0", "height_m": 0.04}


def usher(*args):
    result = CliRunner().invoke(cli.build(), [*map(str, args), "--json"], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def migrate(monkeypatch):
    """Add steps to those that lead to today's format."""
    *earlier, last = formats.MIGRATIONS
    return lambda *steps: monkeypatch.setattr(formats, "MIGRATIONS", (*earlier, (*last, *steps)))


def paths_in(table, path):
    yield path
    for name, inner in table.items():
        yield from paths_in(inner, f"{path}/{name}")


@pytest.mark.parametrize("listed", LISTS, ids=lambda path: path.stem)
def test_every_released_place_still_exists_or_has_a_migration(listed, monkeypatch):
    """If this fails, add a step to knowledge/storage/formats.py, or give the new field a default."""
    roots = {}
    for line in listed.read_text().splitlines():
        holder, _, names = line.partition(": ")
        table = roots
        for part in holder.split("/"):
            table = table.setdefault(part, {})
        table.update({name: {} for name in names.split(", ")})
    unconverted = [[Drop(s.place) if isinstance(s, Convert) else s for s in steps] for steps in formats.MIGRATIONS]
    monkeypatch.setattr(formats, "MIGRATIONS", unconverted)
    found, today = int(listed.stem.removeprefix("format-")), places()
    then = {path for root, table in roots.items() for path in paths_in(upgraded(root, table, found), root)}
    assert len(then) > 1000
    assert sorted(then - today.keys() - roots.keys()) == []
    assert [path for path in today.keys() - then if today[path] and path.rpartition("/")[0] in then] == []


def test_steps_reach_into_lists_and_tables_and_leave_what_they_were_given_alone(migrate):
    migrate(
        Rename("board/guests/*/host", "board/guests/*/meeting/with"),
        Convert("board/guests/*/waited", lambda minutes: 60 * minutes),
        Drop("board/guests/*/hat"),
        Rename("board/guests", "board/waiting"),
    )
    old, dropped = {"guests": [{"host": "Ida", "waited": 2, "hat": 1}, {"waited": None, "hat": 2}], "other": 5}, []
    today = upgraded("board", old, 1, dropped.append)
    assert today == {"waiting": [{"meeting": {"with": "Ida"}, "waited": 120}, {"waited": None}], "other": 5}
    assert (dropped, old["guests"][0]["host"]) == (["guests/*/hat"], "Ida")
    assert upgraded("board", old, FORMAT) == old


def test_a_site_keeps_a_setting_and_a_phrase_that_were_renamed(migrate, tmp_path, caplog):
    migrate(
        Convert("settings/office/keep_weeks", lambda weeks: 7 * weeks),
        Rename("settings/office/keep_weeks", "settings/office/keep_days"),
        Rename("settings/phrases/parting.bye", "settings/phrases/greeting.goodbye"),
        Drop("settings/office/fax"),
    )
    (tmp_path / "site.toml").write_text("[office]\nkeep_weeks = 2\nfax = 1")
    (tmp_path / "phrases.toml").write_text('[parting]\nbye = "Cheerio"')
    site = open_site(tmp_path)
    assert (site.settings.office.keep_days, site.phrase("greeting.goodbye")) == (14, "Cheerio")
    assert "office.fax has no effect" in caplog.text
    assert site.overridden({"office": {"keep_weeks": 1}}, tmp_path / "site.toml").settings.office.keep_days == 7
    for text in (f"format = {FORMAT}\noffice.keep_weeks = 2", "office = { keep_weeks = 2, keep_days = 3 }"):
        (tmp_path / "site.toml").write_text(text)
        with pytest.raises(InputError, match="keep_weeks is not known"):
            open_site(tmp_path)


@pytest.mark.parametrize("name", ["site.toml", "phrases.toml"])
@pytest.mark.parametrize(
    ("given", "told"), [(FORMAT + 1, "newer Usher"), (0, "whole number"), ("true", "whole number")]
)
def test_a_file_in_an_unknown_format_is_refused_with_that_cause(tmp_path, name, given, told):
    (tmp_path / "site.toml").touch()
    (tmp_path / name).write_text(f"format = {given}\nsomething_new = 1")
    with pytest.raises(InputError, match=f"{name}: .*{told}"):
        open_site(tmp_path)


def test_a_new_site_sets_no_phrase_and_shows_every_default(tmp_path):
    write_site(tmp_path)
    text = (tmp_path / "phrases.toml").read_text()
    written, switched_on = tomllib.loads(text), tomllib.loads(re.sub(r"(?m)^# ", "", text))
    assert written.pop("format") == switched_on.pop("format") == FORMAT
    assert config.flatten(written) == {}
    assert config.flatten(switched_on) == config.default_phrases()


def test_a_default_that_init_once_copied_gives_way_to_todays_and_an_edit_does_not(tmp_path):
    better = config.default_phrases() | {"courtesy.thanks": "How kind.", "explaining.failed": "No idea."}
    text = """courtesy.thanks = "Thank you, that's kind."\nexplaining.failed = "Keine Ahnung." """
    (path := tmp_path / "phrases.toml").write_text(text)
    assert phrases.read_own(path, better) == {"explaining.failed": "Keine Ahnung."}
    path.write_text(f"format = {FORMAT}\n{text}")
    assert phrases.read_own(path, better)["courtesy.thanks"] == "Thank you, that's kind."


def database_with(folder, values):
    with closing(connect(path := folder / "usher.sqlite")) as database, transaction(database):
        database.exec_driver_sql("INSERT INTO kept VALUES (?, ?)", [(n, json.dumps(v)) for n, v in values.items()])
    return path


def test_learned_state_is_migrated_once_and_as_a_whole(migrate, tmp_path):
    migrate(Convert("board/things/*/height_m", lambda cm: cm / 100), Rename("board/things", f"board/{TAUGHT.name}"))
    path = database_with(tmp_path, {"things": [STAPLER | {"height_m": 4}], "an extension's": 3})
    for _ in range(2):
        assert TAUGHT.dump(learned(path)[TAUGHT.name]) == [STAPLER]
        keep(path, {STOPPED.name: True})
    assert recall(path) == {TAUGHT.name: [STAPLER], "an extension's": 3, STOPPED.name: True}
    assert not (tmp_path / UNREAD).exists()


@pytest.mark.parametrize("unreadable", [[{"label": "stapler"}], 7])
def test_learning_that_cannot_be_read_is_saved_aside_and_named(tmp_path, caplog, unreadable):
    path = database_with(tmp_path, {TAUGHT.name: unreadable, STOPPED.name: {"by": "staff"}})
    assert learned(path) == learned(path) == {STOPPED.name: True}
    (copy,) = (tmp_path / UNREAD).glob("taught*")
    assert json.loads(copy.read_text()) == unreadable
    assert f'{copy}: "taught things"' in caplog.text


def test_a_field_that_has_gone_is_saved_aside_and_the_rest_is_used(tmp_path):
    stored = {"goals": [], "mood": "curious", "styles": [0.1, 0.2, 0.3, 0.4]}
    assert learned(database_with(tmp_path, {"learned goals": stored}))["learned goals"].styles == (0.1, 0.2, 0.3, 0.4)
    assert [json.loads(copy.read_text()) for copy in (tmp_path / UNREAD).iterdir()] == [stored]


def test_learned_state_from_a_newer_usher_is_neither_read_nor_overwritten(tmp_path):
    path = database_with(tmp_path, {"format": FORMAT + 1, "more": 1})
    for use in (learned, lambda path: keep(path, {"more": 2})):
        with pytest.raises(InputError, match="newer Usher"):
            use(path)
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT value FROM kept WHERE name = 'more'").fetchall() == [("1",)]


@pytest.fixture(scope="module")
def greeting(tmp_path_factory):
    rig = Rig(reception={"greet_within_m": 2.2})
    rig.run(0.5, person(1, 2.0, Engagement.PASSING))
    rig.run(2, person(2, 1.4))
    return rig.record(tmp_path_factory.mktemp("formats") / "greeting.mcap")


def older(recording, path, renamed):
    """In format 1, with these pieces of its topics and its JSON written otherwise."""

    def rename(text):
        return re.sub("|".join(map(re.escape, renamed)), lambda found: renamed[found[0]], text)

    with recording.open("rb") as source, path.open("wb") as target:
        reader, writer = make_reader(source), Writer(target)
        writer.start()
        for notes in reader.iter_metadata():
            writer.add_metadata(notes.name, {"format": "1", "header": rename(notes.metadata["header"])})
        topics = {channel.topic for channel in reader.get_summary().channels.values()}
        channels = {topic: writer.register_channel(rename(topic), "json", 0) for topic in topics}
        for _, channel, message in reader.iter_messages():
            data = rename(message.data.decode()).encode()
            writer.add_message(channels[channel.topic], message.log_time, data, message.log_time)
        writer.finish()
    return path


def test_a_recording_replays_the_same_after_an_input_a_key_a_field_and_a_setting_are_renamed(
    greeting, tmp_path, migrate
):
    renamed = {
        "/input/People": "/input/Crowd",
        '"visit":': '"form":',
        '"said":': '"spoke":',
        "greet_within_m": "near_m",
    }
    path = older(greeting, tmp_path / "old.mcap", renamed)
    migrate(
        Rename("inputs/Crowd", "inputs/People"),
        Rename("board/form", "board/visit"),
        Rename("records/Tick/spoke", "records/Tick/said"),
        Rename("settings/reception/near_m", "settings/reception/greet_within_m"),
    )
    with closing(Recording(path)) as old, closing(Recording(greeting)) as new:
        assert old.header == new.header
        assert old.notable() == new.notable()
    assert input_from({"type": "Crowd", "t": 1.0, "people": []}) == People(1.0, ())
    assert usher("replay", path, "--check")[0].items() >= {"passed": True, "ticks": 50}.items()


def test_what_cannot_be_read_costs_only_itself(greeting, tmp_path, caplog):
    left_out.cache_clear()
    renamed = {"/input/Outcome": "/input/Ended", '"battery":90.0': '"battery":"full"', "greet_within_m": "within_m"}
    (why,) = usher("ask", older(greeting, tmp_path / "old.mcap", renamed), "Why did you greet me?")
    assert why["evidence"][0].items() >= {"fact": "distance", "value": 1.4, "threshold": 2.2}.items()
    for lost in ("input 'RobotState'", '"robot" on the blackboard', "setting 'reception.within_m'"):
        assert caplog.text.count(lost) == 1


def test_another_tree_answers_from_its_records_and_says_that_it_cannot_be_run_again(greeting, tmp_path):
    path = older(greeting, tmp_path / "old.mcap", {'"name":"Is ': '"name":"Was ', '"source":"beh': '"source":"gone'})
    questions = "Why did you greet me?", "Why didn't you greet person 1?", "What did you do?", "What did you see?"
    assert usher("ask", path, *questions) == usher("ask", greeting, *questions)
    far, near, other = usher("ask", path, "What if I was 4 m away?", "What if I was 2 m away?", WHAT_ELSE)
    assert far["text"] == f"If you had been 4 metres away, that reason to greet you would not have held. {NO_FORK}"
    assert "would still have held" in near["text"]
    assert other["text"].startswith(f"{NO_FORK} I greeted you because")
    assert "different tree" in usher("replay", path, "--check")[0]["difference"]


def test_a_tree_of_the_same_shape_that_decides_otherwise_is_not_forked(greeting, tmp_path):
    path = older(greeting, tmp_path / "old.mcap", {'"greet_within_m":2.2': '"greet_within_m":1.0'})
    assert usher("ask", path, "What if I was 2 m away?")[0]["text"].endswith(NO_FORK)
    with closing(Recording(path)) as recording:
        engine = Engine(recording.header.config)
    with closing(Archive(lambda: [path], None)) as timeline, pytest.raises(InputError, match="decided differently"):
        diverge(timeline, 0.0, engine, Change("battery", 80.0))


def test_the_reader_knows_the_trees_inputs_and_keys_whatever_else_has_been_imported():
    program = "import trees.recording.reader as r; print(*r.Input.kinds, *r.fmt.Key.named, sep='/')"
    known = subprocess.check_output([sys.executable, "-c", program], text=True).strip().split("/")
    assert {name for name, kind in Input.kinds.items() if kind.__module__.startswith("behaviours")} <= set(known)
    assert TAUGHT.name in known
